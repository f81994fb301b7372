#include "grite/host/repository.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "grite/os/process.h"

namespace grite {
namespace {

namespace fs = std::filesystem;

fs::path real_path(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::weakly_canonical(path, error);
  if (error) real = path.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

fs::file_type type_of(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type();
}

/// The path that a one-line file holds after `prefix`. A relative one starts at the file's folder.
std::optional<fs::path> read_pointer(const fs::path& file, std::string_view prefix = "") {
  if (type_of(file) != fs::file_type::regular) return std::nullopt;
  std::string text = read_file(file);
  text.erase(text.find_last_not_of("\r\n") + 1);
  if (!text.starts_with(prefix) || text.size() == prefix.size()) return std::nullopt;
  return real_path(file.parent_path() / text.substr(prefix.size()));
}

/// A repository with only its two git directories filled in, if `dir` is a git directory.
std::optional<Repository> at_git_dir(const fs::path& dir) {
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(dir / "HEAD", ignored))) return std::nullopt;
  const fs::path common = read_pointer(dir / "commondir").value_or(dir);
  if (!fs::is_directory(common / "objects", ignored) || !fs::is_directory(common / "refs", ignored)) {
    return std::nullopt;
  }
  return Repository{.git_dir = real_path(dir), .common_dir = real_path(common)};
}

/// The same for a `.git`, which may be a file that points to the git directory.
std::optional<Repository> at_dot_git(const fs::path& path) {
  if (type_of(path) != fs::file_type::regular) return at_git_dir(path);
  const auto target = read_pointer(path, "gitdir: ");
  auto repository = target ? at_git_dir(*target) : std::nullopt;
  if (!repository) {
    throw Error(Exit::environment, path.string() + " does not point to a git repository",
                "if the repository was moved, run `git worktree repair` in it");
  }
  return repository;
}

/// A key of `[core]` in the form in which git itself writes it.
std::string core_value(std::string_view config, std::string_view key) {
  std::string_view section;
  std::string_view value;
  for (const std::string_view raw : split(config, '\n')) {
    const std::string_view line = trim(raw);
    const std::size_t equals = line.find('=');
    if (line.starts_with('[')) section = line;
    if (section == "[core]" && equals != std::string_view::npos && trim(line.substr(0, equals)) == key) {
      value = trim(line.substr(equals + 1));
    }
  }
  if (value.size() > 1 && value.starts_with('"') && value.ends_with('"'))
    value = value.substr(1, value.size() - 2);
  return std::string(value);
}

/// The work tree of a git directory that was not reached through one. `otherwise` if it does not say.
fs::path work_tree_of(const fs::path& git_dir, const fs::path& otherwise) {
  if (const auto dot_git = read_pointer(git_dir / "gitdir")) return dot_git->parent_path();
  const std::string config = read_file_if_exists(git_dir / "config").value_or("");
  if (core_value(config, "bare") == "true") return {};
  if (const std::string tree = core_value(config, "worktree"); !tree.empty())
    return real_path(git_dir / tree);
  return git_dir.filename() == ".git" ? git_dir.parent_path() : otherwise;
}

bool is_own(const fs::path& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) != 0 || status.st_uid == ::geteuid();
}

/// Another user's repository could name any program in its settings. Git knows the exceptions that the user
/// made.
void require_trust(const Repository& repository, const fs::path& top, const Environment& env) {
  if (is_own(top) && is_own(top / ".git") && is_own(repository.git_dir)) return;
  if (run_process({.argv = {"git", "rev-parse", "--git-dir"}, .dir = top, .env = env}).ok()) return;
  throw Error(Exit::environment, "the repository at " + top.string() + " belongs to another user",
              "if you trust it, run `git config --global --add safe.directory " + top.string() + "`");
}

dev_t device_of(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) throw file_error("enter", path, errno);
  return status.st_dev;
}

bool may_ascend(const fs::path& from, const Environment& env) {
  const fs::path parent = from.parent_path();
  if (parent == from) return false;
  for (const std::string_view ceiling : split(env.find("GIT_CEILING_DIRECTORIES").value_or(""), ':')) {
    if (ceiling.starts_with('/') && real_path(ceiling) == parent) return false;
  }
  const std::string across = env.get("GIT_DISCOVERY_ACROSS_FILESYSTEM");
  return across == "1" || across == "true" || across == "yes" || across == "on" ||
         device_of(parent) == device_of(from);
}

std::optional<Repository> search_upwards(fs::path dir, const Environment& env) {
  while (true) {
    auto repository = at_dot_git(dir / ".git");
    if (repository) {
      repository->work_tree = dir;
    } else if (repository = at_git_dir(dir); repository) {
      repository->work_tree = work_tree_of(dir, {});
    }
    if (repository) {
      require_trust(*repository, dir, env);
      return repository;
    }
    if (!may_ascend(dir, env)) return std::nullopt;
    dir = dir.parent_path();
  }
}

Repository named_by_git_dir(const fs::path& dir, const std::string& name) {
  auto repository = at_dot_git(dir / name);
  if (!repository) {
    throw Error(Exit::environment, "GIT_DIR is " + name + ", which is not a git repository",
                "unset or correct it");
  }
  repository->work_tree = work_tree_of(repository->git_dir, dir);
  return *repository;
}

}  // namespace

std::optional<Repository> find_repository(const fs::path& dir, const Environment& env) {
  std::error_code error;
  const fs::path start = fs::canonical(dir / ".", error);
  if (error) throw file_error("enter", dir, error.value());

  const std::string git_dir = env.get("GIT_DIR");
  auto found = git_dir.empty() ? search_upwards(start, env) : named_by_git_dir(start, git_dir);
  if (!found) return std::nullopt;

  if (const std::string tree = env.get("GIT_WORK_TREE"); !tree.empty())
    found->work_tree = real_path(start / tree);
  const std::string grite_dir = env.get("GRITE_DIR");
  found->grite_dir = grite_dir.empty() ? found->common_dir / "grite" : real_path(start / grite_dir);
  if (found->git_dir != found->common_dir) found->worktree = found->git_dir.filename();
  found->folder = found->root().filename();
  return found;
}

Repository discover(const fs::path& dir, const Environment& env) {
  if (auto repository = find_repository(dir, env)) return *std::move(repository);
  throw Error(Exit::environment, dir.string() + " is not in a git repository",
              "change to one, name one with -C DIR, or make one with `git init`");
}

}  // namespace grite
