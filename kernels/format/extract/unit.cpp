#include "kernels/format/extract/unit.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "grite/base/text.h"
#include "kernels/format/definitions.h"
#include "kernels/format/extract/libraries.h"
#include "kernels/format/macros.h"
#include "kernels/format/source_text.h"

namespace grite::kernels::extract {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestInclude = 200;
constexpr std::size_t kMostPiecesRead = 8'000'000;
/// The back ends define these, and `#ifndef` has to know.
constexpr std::string_view kCompilersMacros =
    "__global__ __device__ __host__ __shared__ __constant__ __managed__ __forceinline__ __align__ "
    "__launch_bounds__ __has_include assert NULL INFINITY NAN FLT_MAX FLT_MIN FLT_EPSILON M_PI";

bool names_library(const Piece& piece) {
  return std::ranges::any_of(libraries(), [&](const Library& one) { return matches(piece.text, one.names); });
}

class UnitReader {
 public:
  UnitReader(const KernelFile& kernel, const Platform& platform) : kernel_(kernel) {
    for (const std::string_view name : split(kCompilersMacros, ' ')) define(fmt::format("{0} {0}", name));
    const std::string predefined = fmt::format(
        "__CUDACC__ 1,__NVCC__ 1,__cplusplus 202002L,__GNUC__ 12,__linux__ 1,__CUDA_ARCH__ {0}0,"
        "__CUDA_ARCH_LIST__ {0}0,__CUDACC_VER_MAJOR__ {1},__CUDACC_VER_MINOR__ {2},CUDA_VERSION {3},"
        "CUDART_VERSION {3}",
        platform.architecture, platform.cuda_major, platform.cuda_minor,
        (platform.cuda_major * 1000) + (platform.cuda_minor * 10));
    for (const std::string_view line : split(predefined, ',')) define(line);
    for (const std::string& given : kernel.defines) define(macro_definition(given));
  }

  Unit read() && {
    const std::span<const Piece> own = lexed_[add_file(kernel_.path, kernel_.header_text)];
    const auto before = static_cast<std::size_t>(std::ranges::count_if(
        own, [&](const Piece& piece) { return std::cmp_less(piece.place.line, kernel_.source_line); }));
    read(own.first(before), 0);
    read(lexed_[add_file(kernel_.real_path, kernel_.real_text)], 0);
    read(own.subspan(before), 0);
    for (const Branch& branch : branches_)
      unit_.pieces.push_back(complaint(branch.place, "this #if has no #endif"));
    std::erase_if(unit_.expander.macros, [](const auto& macro) {
      return macro.second.body.size() == 1 && macro.second.body[0] == macro.first;
    });
    return std::move(unit_);
  }

 private:
  struct Branch {
    Place place;
    bool is_active = false;
    /// No later branch can be taken.
    bool is_settled = false;
    /// It, or one around it, asks about a header that was not read, so an `#error` in it means nothing.
    bool is_blind = false;
  };

  void define(std::string_view line) { unit_.expander.define(lex(line)); }
  bool is_active() const { return branches_.empty() || branches_.back().is_active; }
  bool is_blind() const { return !branches_.empty() && branches_.back().is_blind; }

  std::uint32_t add_file(const fs::path& path, std::string text) {
    const auto index = static_cast<std::uint32_t>(unit_.files.size());
    lexed_.push_back(lex(text, index));
    unit_.files.push_back({path, std::move(text)});
    return index;
  }

  void read(std::span<const Piece> pieces, int depth) {
    read_count_ += pieces.size();
    if (depth > kDeepestInclude || read_count_ > kMostPiecesRead)
      throw Error(Exit::bad_input, "its headers include each other too often", "give them include guards");
    for (auto at = pieces.begin(); at != pieces.end();) {
      const auto end = std::ranges::find(at + 1, pieces.end(), true, &Piece::starts_line);
      if (*at != "#") {
        if (is_active()) pending_.insert(pending_.end(), at, end);
      } else if (end - at > 1 && !follow_condition(at[1], {at + 2, end}) && is_active()) {
        obey(at[1], {at + 2, end}, depth);
      }
      at = end;
    }
    flush();
  }

  /// Text waits until the macros change, since a macro's arguments may have an `#if` among them.
  void flush() {
    Pieces expanded = unit_.expander.expand(std::exchange(pending_, {}));
    for (std::size_t at = 0; at < expanded.size(); ++at) {
      if (expanded[at] == "_Pragma" && at + 3 < expanded.size()) {
        const std::string& quoted = expanded[at + 2].text;
        add_pragma(lex(quoted.substr(1, quoted.size() - 2)), expanded[at].place, unit_.pieces);
        at += 3;
      } else {
        unit_.pieces.push_back(std::move(expanded[at]));
      }
    }
  }

  void add_pragma(Pieces words, const Place& place, Pieces& to) {
    if (words.empty() || !matches(words[0].text, "unroll nounroll pack")) return;
    to.push_back({.text = "#pragma " + joined(unit_.expander.expand(std::move(words))), .place = place});
  }

  bool follow_condition(const Piece& verb, std::span<const Piece> rest) {
    if (matches(verb.text, "if ifdef ifndef")) {
      branches_.push_back({.place = verb.place, .is_settled = !is_active(), .is_blind = is_blind()});
    } else if (!matches(verb.text, "elif elifdef elifndef else endif")) {
      return false;
    } else if (branches_.empty()) {
      pending_.push_back(complaint(verb.place, fmt::format("this #{} has no #if", verb.text)));
      return true;
    } else if (verb == "endif") {
      branches_.pop_back();
      return true;
    }
    Branch& branch = branches_.back();
    branch.is_blind |= std::ranges::any_of(rest, names_library);
    const auto is_met = [&] {
      if (!verb.text.ends_with("def")) return verb == "else" || holds(rest, verb.place);
      return !rest.empty() && unit_.expander.macros.contains(rest[0].text) != verb.text.ends_with("ndef");
    };
    branch.is_active = !branch.is_settled && is_met();
    branch.is_settled |= branch.is_active;
    return true;
  }

  bool holds(std::span<const Piece> condition, const Place& place) {
    // A macro may expand to `defined`, so its operand is answered before and after.
    const Pieces answered = answer(unit_.expander.expand(answer(condition, place)), place);
    return Macros().holds(tokenize(joined(answered)));
  }

  /// With 0 or 1 for each `defined` and `__has_...`.
  Pieces answer(std::span<const Piece> condition, const Place& place) const {
    Pieces result;
    for (auto at = condition.begin(); at != condition.end(); ++at) {
      result.push_back(*at);
      if (!matches(at->text, "defined __has_*") || at + 1 == condition.end()) continue;
      const bool is_bracketed = at[1] == "(";
      const auto end = is_bracketed ? std::find(at, condition.end(), ")") : at + 2;
      const std::string operand = joined({at + (is_bracketed ? 2 : 1), end});
      const bool is_true = *at == "defined" ? unit_.expander.macros.contains(operand)
                                            : *at == "__has_include" && has_header(operand, place);
      result.back() = {.text = is_true ? "1" : "0", .is_spaced = true};
      at = is_bracketed && end != condition.end() ? end : end - 1;
    }
    return result;
  }

  void obey(const Piece& verb, std::span<const Piece> rest, int depth) {
    if (verb == "error" && !is_blind()) pending_.push_back(complaint(verb.place, joined(rest)));
    if (rest.empty()) return;
    if (verb == "pragma") {
      if (rest[0] == "once") once_.insert(verb.place.file);
      add_pragma({rest.begin(), rest.end()}, verb.place, pending_);
    }
    if (!matches(verb.text, "define undef include")) return;
    flush();
    if (verb == "define") unit_.expander.define(rest);
    if (verb == "undef") unit_.expander.macros.erase(rest[0].text);
    if (verb == "include") {
      include(rest[0] == "<" ? joined(rest) : joined(unit_.expander.expand({rest.begin(), rest.end()})),
              verb.place, depth);
    }
  }

  static std::string name_in(std::string_view quoted) {
    return quoted.size() < 3 ? "" : std::string(trim(quoted.substr(1, quoted.size() - 2)));
  }

  std::optional<fs::path> find_in(std::span<const fs::path> folders, const std::string& name) const {
    for (const fs::path& folder : folders) {
      std::error_code absent;
      fs::path path = fs::weakly_canonical(folder / name, absent);
      if (kernel_.options.overrides.contains(path) || fs::is_regular_file(path, absent)) return path;
    }
    return std::nullopt;
  }

  std::optional<fs::path> find_local(std::string_view quoted, const Place& from) const {
    const std::string name = name_in(quoted);
    const fs::path folder = unit_.files[from.file].path.parent_path();
    if (quoted.starts_with('"') || name.starts_with('/')) {
      if (auto path = find_in({&folder, 1}, name)) return path;
    }
    if (library_of_header(name) != nullptr || (quoted.starts_with('<') && is_system_header(name)))
      return std::nullopt;
    return find_in(kernel_.include_dirs, name);
  }

  bool has_header(std::string_view quoted, const Place& from) const {
    const std::string name = name_in(quoted);
    const Library* library = library_of_header(name);
    return find_local(quoted, from) || is_system_header(name) || find_in(kernel_.include_dirs, name) ||
           (library != nullptr && library->supply <= Library::Supply::gpu_only);
  }

  std::string text_of(const fs::path& path) const {
    if (const auto known = kernel_.headers.find(path); known != kernel_.headers.end()) return known->second;
    return read_overridden(path, path, kernel_.options);
  }

  void include(const std::string& quoted, const Place& from, int depth) {
    const std::optional<fs::path> path = find_local(quoted, from);
    if (!path) {
      const std::string name = name_in(quoted);
      if (unread_.insert(name).second)
        unit_.includes.push_back({name, find_in(kernel_.include_dirs, name).has_value()});
      return;
    }
    auto index = static_cast<std::uint32_t>(std::ranges::find(unit_.files, *path, &Unit::File::path) -
                                            unit_.files.begin());
    if (index == unit_.files.size()) {
      if (index > kMostHeaders + 1) {
        throw Error(Exit::bad_input, fmt::format("it includes over {} local headers", kMostHeaders),
                    "leave out the -I of headers that only host code needs");
      }
      index = add_file(*path, text_of(*path));
    }
    if (!once_.contains(index)) read(lexed_[index], depth + 1);
  }

  const KernelFile& kernel_;
  Unit unit_;
  std::deque<Pieces> lexed_;
  Pieces pending_;
  std::vector<Branch> branches_;
  std::set<std::uint32_t> once_;
  std::set<std::string> unread_;
  std::size_t read_count_ = 0;
};

}  // namespace

Unit read_unit(const KernelFile& kernel, const Platform& platform) {
  try {
    return UnitReader(kernel, platform).read();
  } catch (const Error& error) {
    throw error_at(kernel.real_name, 0, error.what(), error.hint());
  }
}

Piece complaint(const Place& place, std::string_view cause) {
  return {.text = fmt::format("#error {}", cause), .place = place};
}

}  // namespace grite::kernels::extract
