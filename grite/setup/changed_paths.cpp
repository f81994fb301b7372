#include "grite/setup/changed_paths.h"

#include <algorithm>
#include <limits>
#include <set>

#include "grite/base/text.h"
#include "grite/commands/pathspec.h"
#include "grite/host/git.h"
#include "grite/os/file.h"
#include "grite/os/git_environment.h"

namespace grite {
namespace {

namespace fs = std::filesystem;

/// With no `parent`, git compares with HEAD, or with nothing before the first commit.
std::set<std::string> staged_against(const Repository& repository, const Environment& env,
                                     std::string_view parent) {
  ProcessSpec spec = git_spec(
      repository, env, {"diff", "--cached", "--name-only", "-z", "--no-renames", "--ignore-submodules=none"});
  if (!parent.empty()) spec.argv.insert(spec.argv.end(), {std::string(parent), "--"});
  spec.output_limit = std::numeric_limits<std::size_t>::max() / 4;
  const ProcessResult result = run_process(spec);
  if (!result.ok()) {
    throw Error(Exit::environment, "git cannot list the staged changes: " + to_utf8(trim(result.err)),
                "check that `git status` works here");
  }
  const std::vector<std::string_view> names = split(result.out, '\0');
  return {names.begin(), names.end()};
}

std::optional<fs::path> path_within(const fs::path& root, const fs::path& path) {
  const fs::path below = path.lexically_relative(root);
  if (root.empty() || below.empty() || *below.begin() == ".." || *below.begin() == ".git")
    return std::nullopt;
  return below;
}

/// The worktree of this clone that is nearest above `path`, looking past submodules. Empty if there is none.
fs::path worktree_above(const Repository& repository, const Environment& env, const fs::path& path) {
  std::error_code ignored;
  for (fs::path dir = path; dir.has_relative_path(); dir = dir.parent_path()) {
    if (dir == repository.work_tree) return dir;
    if (!fs::exists(dir / ".git", ignored)) continue;
    try {
      const auto found = find_repository(dir, without_repository(env));
      if (found && found->common_dir == repository.common_dir) return found->work_tree;
    } catch (const Error&) {
      // A broken repository, or another user's, is not this clone.
    }
  }
  return {};
}

}  // namespace

std::vector<Glob> staged_paths(const Repository& repository, const Environment& env) {
  std::set<std::string> names = staged_against(repository, env, "");
  const std::string merging = read_file_if_exists(repository.git_dir / "MERGE_HEAD").value_or("");
  for (const std::string_view parent : split(merging, '\n')) {
    const std::set<std::string> differing = staged_against(repository, env, trim(parent));
    std::erase_if(names, [&](const std::string& name) { return !differing.contains(name); });
  }
  std::vector<Glob> paths;
  paths.reserve(names.size());
  for (const std::string& name : names) paths.push_back({to_utf8(name), true});
  return paths;
}

std::vector<Glob> edited_paths(const Repository& repository, const Environment& env,
                               const std::vector<fs::path>& files) {
  std::vector<Glob> paths;
  std::set<std::string> seen;
  for (const fs::path& file : files) {
    std::vector<fs::path> spellings = {link_target(file), link_target(file.parent_path()) / file.filename()};
    // After a link, `..` leads elsewhere than the spelling says.
    if (std::count(file.begin(), file.end(), "..") == 0) spellings.push_back(file);
    for (const fs::path& spelling : spellings) {
      const fs::path path = spelling.lexically_normal();
      const fs::path root = worktree_above(repository, env, path);
      const auto below = path_within(root, path);
      if (!below) continue;
      std::error_code ignored;
      Glob glob = fs::is_directory(path, ignored) ? globs_from_root({"."}, path, root).front()
                                                  : Glob{below->native(), true};
      glob.text = to_utf8(glob.text);
      if (seen.insert(glob.text).second) paths.push_back(std::move(glob));
    }
  }
  return paths;
}

fs::path link_target(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code fault;
  for (int hops = 0; hops < kMostLinks && fs::is_symlink(path, fault); ++hops)
    path = path.parent_path() / fs::read_symlink(path, fault);
  const fs::path real = fs::weakly_canonical(path, fault);
  return fault ? path.lexically_normal() : real;
}

}  // namespace grite
