#include "kernels/cpu/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "grite/base/text.h"
#include "kernels/cpu/words.h"
#include "kernels/cpu/workshop.h"

namespace grite::kernels::cpu {
namespace {

constexpr std::string_view kBegin = "grite_begin_";
constexpr std::string_view kEnd = "grite_end_";
constexpr std::string_view kFence = "grite_fence_";

std::optional<std::size_t> number_after(std::string_view prefix, std::string_view text) {
  std::size_t number = 0;
  if (!text.starts_with(prefix) ||
      std::from_chars(text.data() + prefix.size(), text.data() + text.size(), number).ec != std::errc{})
    return std::nullopt;
  return number;
}

/// A namespace hides the overloads outside it, so those of these names are brought in.
using FunctionNames = std::set<std::string_view>;

FunctionNames overloaded_names(std::string_view head,
                               const std::map<std::size_t, std::vector<Declaration>>& slots) {
  FunctionNames names;
  for (const auto& [slot, declarations] : slots) {
    for (const Declaration& declaration : declarations) names.insert(declaration.function);
  }
  std::erase_if(names, [&](std::string_view name) {
    return name.empty() || head.find(fmt::format(" {}(", name)) == head.npos;
  });
  return names;
}

/// How many leading declarations `own` can take from `base`. No overload may be parted from another.
std::size_t shared_count(const std::vector<Declaration>& base, const std::vector<Declaration>& own,
                         const FunctionNames& overloaded) {
  std::size_t count = 0;
  while (count < std::min(base.size(), own.size()) && own[count].is_movable &&
         own[count].text == base[count].text && !overloaded.contains(own[count].function) &&
         own[count].text.find("grite_launch") == std::string_view::npos)
    ++count;
  for (std::size_t i = count; i-- > 0;) {
    const auto later = std::span(own).subspan(count);
    if (!own[i].function.empty() && std::ranges::count(later, own[i].function, &Declaration::function) > 0)
      count = i;
  }
  return count;
}

/// Barriers are told apart by their lines, so the numbering goes on from the declarations before.
std::string text_from(const std::vector<Declaration>& all, std::size_t first, std::size_t end,
                      std::string_view file) {
  std::ptrdiff_t line = 1;
  for (std::size_t i = 0; i < first; ++i) line += std::ranges::count(all[i].text, '\n');
  std::string text = fmt::format("\n# {} \"{}\"\n", line, file);
  for (std::size_t i = first; i < end; ++i) text += all[i].text;
  return text;
}

/// It is followed by a declaration that compiles only if the parser has kept its place.
std::string slot_text(std::size_t slot, const std::vector<Declaration>& own, std::size_t shared,
                      const FunctionNames& overloaded) {
  const std::string name = fmt::format("{}{}", kSlotPrefix, slot);
  std::string text = fmt::format("\n# 1 \"{0}\"\nnamespace {0} {{", name);
  for (const std::string_view function : overloaded) {
    if (std::ranges::count(own, function, &Declaration::function) > 0)
      text += fmt::format("using ::{};", function);
  }
  return text + text_from(own, shared, own.size(), name) +
         fmt::format(
             "}}\n# 1 \"{0}{1}\"\nstruct {0}{1} {{}}; static_assert(sizeof(::grite_batch::{0}{1}) > 0);\n",
             kFence, slot);
}

}  // namespace

std::string slot_source(std::size_t slot, const Layout& layout, const BatchMember& member, Element dtype) {
  std::set<std::string> macros = layout.macros;
  macros.insert(member.signature->dims.begin(), member.signature->dims.end());
  for (const Signature::Pointer& buffer : member.signature->buffers) macros.insert(buffer.name);
  std::string save;
  std::string restore;
  for (const std::string& macro : macros) {
    save += fmt::format("#pragma push_macro(\"{}\")\n", macro);
    restore += fmt::format("#pragma pop_macro(\"{}\")\n", macro);
  }
  const std::string file = fmt::format("{}{}", kSlotPrefix, slot);
  return fmt::format(
      "{}{}{}{}{}{}{}{}\n{}", save, kBegin, slot, line_directive(1, file), layout.body,
      launcher_source(*member.kernel, *member.signature, dtype, fmt::format("grite_launch{}", slot), file),
      kEnd, slot, restore);
}

Expansion split_slots(std::string_view code) {
  Expansion expansion;
  std::optional<std::size_t> slot;
  std::string text;
  for (const std::string_view line : split(code, '\n')) {
    if (const auto begun = number_after(kBegin, trim(line))) {
      if (!slot) expansion.head = text;
      slot = begun;
      text.clear();
    } else if (slot && number_after(kEnd, trim(line)) == slot) {
      expansion.slots[*slot] = std::exchange(text, {});
    } else if (!slot || (!line.starts_with('#') && !trim(line).empty())) {
      text.append(line).push_back('\n');
    }
  }
  // C linkage would give every slot's kernel the same symbol.
  for (auto& [number, own] : expansion.slots) {
    const std::size_t launcher = own.rfind("extern \"C\" const int grite_dims");
    const Words words = own_words(std::string_view(own).substr(0, launcher));
    for (std::size_t at = 1; at < words.size(); ++at) {
      if (words[at - 1] != "extern" || words[at] != "\"C\"" ||
          (at + 1 < words.size() && words[at + 1] == "{"))
        continue;
      for (const std::string_view word : {words[at - 1], words[at]})
        std::fill_n(own.begin() + (word.data() - own.data()), word.size(), ' ');
    }
  }
  return expansion;
}

std::string merge_slots(std::string_view head, const std::map<std::size_t, std::vector<Declaration>>& slots,
                        bool shares) {
  const FunctionNames overloaded = overloaded_names(head, slots);
  const std::vector<Declaration>& base = slots.begin()->second;
  std::multimap<std::size_t, std::size_t> by_shared;
  for (const auto& [slot, own] : slots)
    by_shared.emplace(shares ? shared_count(base, own, overloaded) : 0, slot);

  std::string unit = fmt::format("{}\n# 1 \"grite_batch\"\nstruct grite_never;", head);
  for (const std::string_view function : overloaded) unit += fmt::format("void {}(grite_never&);", function);
  unit += "namespace grite_batch {";
  std::size_t written = 0;
  for (const auto& [shared, slot] : by_shared) {
    unit += text_from(base, std::exchange(written, shared), shared, "grite_batch");
    unit += slot_text(slot, slots.at(slot), shared, overloaded);
  }
  return unit + "}\n";
}

std::map<std::size_t, std::string> errors_by_slot(std::string_view said) {
  std::map<std::size_t, std::string> errors;
  for (const std::string_view line : split(said, '\n')) {
    const std::size_t error = line.find(" error: ");
    if (error != line.npos && (line.starts_with(kFence) || line.starts_with("grite_batch"))) break;
    const std::optional<std::size_t> slot = number_after(kSlotPrefix, line);
    if (!slot) continue;
    if (error != line.npos) {
      errors.try_emplace(*slot, to_utf8(line.substr(error + 1)));
    } else if (line.ends_with("required from here") || line.ends_with("requested here")) {
      errors.try_emplace(*slot, "error: a template does not compile for its arguments");
    }
  }
  return errors;
}

}  // namespace grite::kernels::cpu
