#include "kernels/gate/difference.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <functional>
#include <limits>

#include "kernels/gate/instructions.h"

namespace grite::kernels::gate {
namespace {

Change change_between(const Routine& before, const Routine& after) {
  if (before.instructions == after.instructions && before.constants == after.constants)
    return Change::identical;
  return without_numbers(before.instructions) == without_numbers(after.instructions) ? Change::constants_only
                                                                                     : Change::structural;
}

Change change_between(const Tokens& before, const Tokens& after) {
  const auto is_number = [](const std::string& token) {
    return std::isdigit(static_cast<unsigned char>(token[token.size() > 1 && token[0] == '-' ? 1 : 0])) != 0;
  };
  const auto alike = [&](const std::string& was, const std::string& is) {
    return was == is || (is_number(was) && is_number(is));
  };
  if (before == after) return Change::identical;
  return std::ranges::equal(before, after, alike) ? Change::constants_only : Change::structural;
}

Difference difference_of(const Profile& old_file, const KernelProfile& was, const Profile& new_file,
                         const KernelProfile& is) {
  Difference result{new_file.dtype, is.name, was.resources, is.resources};
  result.as_written = old_file.as_written && new_file.as_written;
  const auto note = [&](std::string_view part, Change change) {
    if (change != Change::identical) result.parts.push_back(part);
    result.change = std::max(result.change, change);
  };
  note("code", change_between(was.code, is.code));
  // They list places in the code, so they change with it.
  if (result.parts.empty() && was.code.attributes != is.code.attributes)
    note("attributes", Change::constants_only);
  note("arguments", change_between(was.arguments, is.arguments));
  note("launch", change_between(was.launch, is.launch));
  note("header", change_between(old_file.header, new_file.header));
  if (old_file.variables != new_file.variables) note("variables", Change::constants_only);
  return result;
}

/// For each kernel of `after`, its older self or null.
std::vector<const KernelProfile*> predecessors(const Profile& before, const Profile& after) {
  using Test = std::function<bool(const KernelProfile&, const KernelProfile&)>;
  const Test same_name = [](const auto& was, const auto& is) { return was.name == is.name; };
  const Test same_code = [](const auto& was, const auto& is) {
    return without_numbers(was.code.instructions) == without_numbers(is.code.instructions);
  };
  const Test any = [](const auto&, const auto&) { return true; };
  const bool in_order = after.dtype && before.kernels.size() == after.kernels.size();
  std::vector<const KernelProfile*> found(after.kernels.size());
  for (const Test& matches : in_order ? std::vector{any} : std::vector{same_name, same_code, any}) {
    for (std::size_t i = 0; i < found.size(); ++i) {
      for (const KernelProfile& was : before.kernels) {
        if (found[i] == nullptr && std::ranges::count(found, &was) == 0 && matches(was, after.kernels[i]))
          found[i] = &was;
      }
    }
  }
  return found;
}

void add_differences(std::vector<Difference>& all, const Profile& before, const Profile& after) {
  const std::vector<const KernelProfile*> older = predecessors(before, after);
  for (std::size_t i = 0; i < older.size(); ++i) {
    const KernelProfile& is = after.kernels[i];
    all.push_back(
        older[i] != nullptr
            ? difference_of(before, *older[i], after, is)
            : Difference{
                  after.dtype, is.name, {}, is.resources, Change::structural, {"added"}, after.as_written});
  }
  for (const KernelProfile& was : before.kernels) {
    if (std::ranges::count(older, &was) == 0)
      all.push_back(
          {before.dtype, was.name, was.resources, {}, Change::structural, {"removed"}, before.as_written});
  }
}

}  // namespace

std::string_view name_of(Change change) {
  constexpr std::array<std::string_view, 3> kNames{"identical", "constants only", "structural"};
  return kNames.at(static_cast<std::size_t>(change));
}

std::vector<Difference> differences(std::span<const Profile> before, std::span<const Profile> after) {
  const auto dtype_of = [](const Profile& profile) { return profile.dtype.value_or(Element::f32); };
  const Profile none;
  std::vector<Difference> all;
  for (const Profile& is : after) {
    const auto was = std::ranges::find(before, dtype_of(is), dtype_of);
    add_differences(all, was == before.end() ? none : *was, is);
  }
  for (const Profile& was : before) {
    if (std::ranges::count(after, dtype_of(was), dtype_of) == 0) add_differences(all, was, none);
  }
  return all;
}

Change greatest_change(std::span<const Difference> all) {
  return all.empty() ? Change::identical : std::ranges::max_element(all, {}, &Difference::change)->change;
}

std::optional<Allowance> Allowance::parse(std::string_view text) {
  if (text == "any") return Allowance{.amount = std::numeric_limits<double>::infinity()};
  Allowance allowance{.is_percent = text.ends_with('%')};
  if (allowance.is_percent) text.remove_suffix(1);
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), allowance.amount);
  const bool is_number =
      fault == std::errc() && end == text.data() + text.size() && std::isfinite(allowance.amount);
  return is_number && allowance.amount >= 0 ? std::optional(allowance) : std::nullopt;
}

bool Allowance::admits(std::int64_t before, std::int64_t after) const {
  const auto growth = static_cast<double>(after - before);
  return is_percent ? 100 * growth <= amount * static_cast<double>(before) : growth <= amount;
}

bool has_regressed(const Difference& difference, const Figure& figure, const Allowance& allowance) {
  if (!difference.after || (!difference.before && figure.member != &Resources::spill_bytes)) return false;
  return !allowance.admits(difference.before.value_or(Resources()).*figure.member,
                           *difference.after.*figure.member);
}

}  // namespace grite::kernels::gate
