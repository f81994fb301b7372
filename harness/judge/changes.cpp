#include "harness/judge/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "harness/cli/git.h"
#include "harness/judge/snapshot.h"

namespace grite::harness {
namespace {

constexpr std::size_t kMostPathsNamed = 5;

/// The paths that the worktree's own index tells git not to look at.
std::set<std::string> unwatched_paths(const Workplace& root) {
  std::set<std::string> paths;
  for (const std::string& entry : nul_separated(root.git({"ls-files", "-z", "-v"}))) {
    if (entry[0] == 'S' || entry[0] == 's' || entry[0] == 'h') paths.insert(entry.substr(2));
  }
  return paths;
}

std::vector<std::string> paths_changed_since(const Workplace& root, const std::string& base) {
  const SpareIndex index(root, base);
  index.git({"update-index", "-q", "--refresh"});
  return nul_separated(index.git({"diff-files", "-z", "--name-only", "--ignore-submodules=dirty"}) +
                       index.git({"ls-files", "-z", "--others", "--exclude-standard"}));
}

}  // namespace

std::string named_paths(const std::vector<std::string>& paths) {
  const std::size_t named = std::min(paths.size(), kMostPathsNamed);
  return fmt::format("{}{}", fmt::join(std::span(paths).first(named), ", "),
                     named < paths.size() ? fmt::format(" and {} more", paths.size() - named) : "");
}

std::optional<Refusal> wrong_change(const Workplace& root, const Original& original) {
  namespace fs = std::filesystem;
  const std::set<std::string> unwatched = unwatched_paths(root);
  std::error_code absent;
  for (const std::string& path : original.paths()) {
    const fs::file_status status = fs::symlink_status(root.dir() / path, absent);
    const std::string it = path == original.path ? "it" : path;
    if (!fs::is_regular_file(status)) {
      return Refusal{"not_a_file",
                     it + (fs::is_symlink(status) ? " is a symbolic link" : " is no longer a file"),
                     "put the fix in the file itself"};
    }
    if (unwatched.contains(path)) {
      return Refusal{"hidden", "git's index hides its changes, so a commit would not hold what was judged",
                     "clear the flag with `git update-index --no-assume-unchanged` or `--no-skip-worktree`"};
    }
  }
  std::vector<std::string> others = paths_changed_since(root, original.base);
  bool changed = false;
  for (const std::string& path : original.paths()) changed = std::erase(others, path) > 0 || changed;
  // A sparse checkout leaves files out.
  std::erase_if(others, [&](const std::string& other) {
    return unwatched.contains(other) && !fs::exists(fs::symlink_status(root.dir() / other, absent));
  });
  if (!others.empty()) {
    return Refusal{"other_files",
                   fmt::format("a fix may change {} alone, but these differ too: {}",
                               original.others.empty() ? "this file" : "the real files and their headers",
                               named_paths(others)),
                   fmt::format("restore them from {}, and remove new files", original.base.substr(0, 12))};
  }
  if (!changed) return Refusal{"unchanged", "it is the same as the original", "edit the file first"};
  return std::nullopt;
}

std::string file_as_committed(const Workplace& root, const std::string& path) {
  return literal(root).git({"cat-file", "blob", root.git_line({"hash-object", "-w", "--", path})});
}

}  // namespace grite::harness
