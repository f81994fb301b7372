#include "grite/commands/pathspec.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/event/limits.h"
#include "grite/state/rules.h"

namespace grite {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHowToSpell =
    "a path is relative to the current directory, as in git; `:/` is the root";

/// One name of a path.
struct PathName {
  std::string text;
  /// It was not typed, so nothing in it is special.
  bool literal = false;
};
using PathNames = std::vector<PathName>;

std::string with_quoting(std::string_view name) {
  std::string text;
  for (const char c : name) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') text += '\\';
    text += c;
  }
  return text;
}

std::string without_quoting(std::string_view glob) {
  std::string text;
  for (std::size_t i = 0; i < glob.size(); ++i)
    text += glob[glob[i] == '\\' && i + 1 < glob.size() ? ++i : i];
  return text;
}

/// The places of the `{`, the commas and the `}` of the first group to close that has a comma. Empty if none.
std::vector<std::size_t> brace_group(std::string_view glob) {
  std::vector<std::vector<std::size_t>> open;
  for (std::size_t i = 0; i < glob.size(); ++i) {
    if (glob[i] == '\\') {
      ++i;
    } else if (glob[i] == '{') {
      open.push_back({i});
    } else if (!open.empty() && (glob[i] == ',' || glob[i] == '}')) {
      open.back().push_back(i);
      if (glob[i] == ',') continue;
      if (open.back().size() > 2) return open.back();
      open.pop_back();
    }
  }
  return {};
}

std::vector<std::string> expand_braces(const std::string& glob) {
  std::vector<std::string> expanded;
  for (std::vector<std::string> waiting = {glob}; !waiting.empty();) {
    const std::string next = std::move(waiting.back());
    waiting.pop_back();
    const std::vector<std::size_t> marks = brace_group(next);
    if (marks.empty()) expanded.push_back(next);
    for (std::size_t i = marks.size(); i-- > 1;) {
      waiting.push_back(next.substr(0, marks.front()) +
                        next.substr(marks[i - 1] + 1, marks[i] - marks[i - 1] - 1) +
                        next.substr(marks.back() + 1));
    }
    check_path_count(expanded.size() + waiting.size());
  }
  return expanded;
}

void walk(PathNames& names, std::string_view path, bool literal) {
  for (const std::string_view name : split(path, '/')) {
    if (name == ".." && !names.empty()) names.pop_back();
    if (name != ".." && name != ".") names.push_back({std::string(name), literal});
  }
}

std::string path_text(const PathNames& names, const auto& spell) {
  std::string text;
  for (const PathName& name : names) text += (text.empty() ? "" : "/") + spell(name);
  return text;
}

std::string as_typed(const PathName& name) {
  return name.text;
}

/// The names after those of `root`, if they start with them.
std::optional<PathNames> names_below(const PathNames& names, const fs::path& root) {
  auto next = names.begin();
  for (const std::string_view name : split(root.native(), '/')) {
    if (next == names.end() || next++->text != name) return std::nullopt;
  }
  return PathNames(next, names.end());
}

PathNames names_from_root(std::string_view glob, const fs::path& cwd, const fs::path& root) {
  if (glob.empty()) throw Error(Exit::bad_input, "a path is empty", "`.` is the current directory");
  if (glob.starts_with(":(") || glob.starts_with(":!") || glob.starts_with(":^"))
    throw Error(Exit::bad_input, fmt::format("{} uses pathspec magic other than `:/`", glob), kHowToSpell);
  const bool from_top = glob.starts_with(":/");
  PathNames names;
  if (!glob.starts_with('/')) walk(names, (from_top ? root : cwd).native(), true);
  walk(names, glob.substr(from_top ? 2 : 0), false);
  if (auto below = names_below(names, root)) return *below;

  // It may yet lead into the repository through a symbolic link.
  std::error_code ignored;
  const fs::path resolved = fs::weakly_canonical("/" + path_text(names, as_typed), ignored);
  names.clear();
  walk(names, resolved.native(), false);
  if (auto below = names_below(names, root)) return *below;
  throw Error(Exit::bad_input, fmt::format("{} is outside the repository at {}", glob, root.string()),
              kHowToSpell);
}

/// The file or folder of the worktree that the names spell, if they have no wildcard.
std::optional<Glob> existing_path(const PathNames& names, const fs::path& root) {
  const auto is_wild = [](const PathName& name) { return !name.literal && has_wildcard(name.text); };
  if (names.empty() || std::ranges::any_of(names, is_wild)) return std::nullopt;
  const auto unquoted = [](const PathName& name) {
    return name.literal ? name.text : without_quoting(name.text);
  };
  for (const std::string& path : {path_text(names, as_typed), path_text(names, unquoted)}) {
    std::error_code ignored;
    const fs::file_status status = fs::status(root / path, ignored);
    if (fs::is_regular_file(status)) return Glob{path, true};
    if (fs::is_directory(status)) return Glob{with_quoting(path)};
  }
  return std::nullopt;
}

Glob glob_from_root(const std::string& typed, const fs::path& cwd, const fs::path& root) {
  const PathNames names = names_from_root(typed, cwd, root);
  if (names.empty()) return {"**"};
  if (auto existing = existing_path(names, root)) return *existing;
  const std::string text = path_text(
      names, [](const PathName& name) { return name.literal ? with_quoting(name.text) : name.text; });
  const std::string& last = names.back().text;
  const bool names_folders = typed.ends_with('/') && has_wildcard(last) && last != "*" && last != "**";
  return {names_folders ? text + "/**" : text};
}

}  // namespace

std::vector<Glob> globs_from_root(const std::vector<std::string>& typed, const fs::path& cwd,
                                  const fs::path& root) {
  check_path_count(typed.size());
  std::vector<Glob> globs;
  for (const std::string& word : typed) {
    check_text("path", word, limits::kPath);
    std::error_code ignored;
    const bool is_a_name = fs::exists(word.starts_with(":/") ? root / word.substr(2) : cwd / word, ignored);
    for (const std::string& one : is_a_name ? std::vector{word} : expand_braces(word)) {
      Glob glob = glob_from_root(one, cwd, root);
      if (std::ranges::count(globs, glob.text, &Glob::text) == 0) globs.push_back(std::move(glob));
    }
    check_path_count(globs.size());
  }
  return globs;
}

std::string plain_spelling(const Glob& glob) {
  constexpr std::string_view kAllBelow = "/**";
  if (glob.file) return glob.text;
  std::string_view text = glob.text;
  if (text.ends_with(kAllBelow)) text.remove_suffix(kAllBelow.size());
  return without_quoting(text);
}

}  // namespace grite
