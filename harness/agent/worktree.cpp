#include "harness/agent/worktree.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "harness/cli/git.h"

namespace grite::harness {
namespace {

constexpr std::uintmax_t kLargestSource = std::uintmax_t{16} << 20;

Workplace bound_to(const Workplace& place, const std::filesystem::path& git_dir) {
  Workplace git = place.with("GIT_DIR", git_dir.string())
                      .with("GIT_WORK_TREE", place.dir().string())
                      .with("GIT_NO_REPLACE_OBJECTS", "1")
                      .with("GIT_LITERAL_PATHSPECS", "1");
  git = with_git_setting(git, "core.hooksPath", "/dev/null");
  for (const char* key : {"core.fsmonitor", "core.sparseCheckout", "submodule.recurse", "maintenance.auto"})
    git = with_git_setting(git, key, "false");
  const Workplace strict = with_git_setting(git, "user.useConfigOnly", "true");
  if (strict.try_git({"var", "GIT_AUTHOR_IDENT"}).ok() && strict.try_git({"var", "GIT_COMMITTER_IDENT"}).ok())
    return git;
  for (const std::string role : {"GIT_AUTHOR", "GIT_COMMITTER"})
    git = git.with(role + "_NAME", "grite repair").with(role + "_EMAIL", "grite@localhost");
  return git;
}

}  // namespace

Worktree::Worktree(const Workplace& place)
    : git_dir_(place.git_line({"rev-parse", "--absolute-git-dir"})), git_(bound_to(place, git_dir_)) {
  link_ = read(".git");
}

void Worktree::reset(const std::string& base) const {
  make_directories(git_.dir());
  if (link_ && read(".git") != link_) {
    std::filesystem::remove_all(git_.dir() / ".git");
    replace_file(git_.dir() / ".git", *link_);
  }
  // Locks are left by a git that was killed. With the index go its flags, which could hide a change.
  for (const char* name : {"index", "index.lock", "HEAD.lock"}) std::filesystem::remove(git_dir_ / name);
  git_.git({"update-ref", "--no-deref", "HEAD", base});
  git_.git({"read-tree", base});
  git_.git({"clean", "-ffdxq"});
  git_.try_git({"update-index", "-q", "--refresh"});
  git_.git({"reset", "--hard", "-q"});
}

std::vector<std::string> Worktree::other_changes(const Original& original) const {
  make_directories(git_.dir());
  for (const char* name : {"index", "index.lock"}) std::filesystem::remove(git_dir_ / name);
  git_.git({"read-tree", original.base});
  git_.try_git({"update-index", "-q", "--refresh"});
  const std::string names = git_.git({"diff-files", "--name-only", "-z", "--ignore-submodules"});
  std::vector<std::string> others;
  for (const std::string_view name : split(names, '\0')) {
    if (name != original.path && std::ranges::count(original.others, name) == 0) others.emplace_back(name);
  }
  return others;
}

std::optional<std::string> Worktree::read(const std::string& path) const {
  const std::filesystem::path file = git_.dir() / path;
  std::error_code fault;
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(file, fault)) ||
      std::filesystem::file_size(file, fault) > kLargestSource || ::access(file.c_str(), R_OK) != 0)
    return std::nullopt;
  return read_file(file);
}

std::optional<Texts> Worktree::read_all(const Original& original) const {
  Texts texts;
  for (const std::string& path : original.paths()) {
    std::optional<std::string> text = read(path);
    if (!text) return std::nullopt;
    texts[path] = *std::move(text);
  }
  return texts;
}

std::optional<Texts> Worktree::read_all(const Original& original, const std::string& commit) const {
  Texts texts;
  for (const std::string& path : original.paths()) {
    ProcessResult file = git_.try_git({"cat-file", "--filters", commit + ":" + path});
    if (!file.ok()) return std::nullopt;
    texts[path] = std::move(file.out);
  }
  return texts;
}

std::string Worktree::commit(const Original& original, const Texts& texts, const std::string& message) const {
  reset(original.base);
  write_texts(git_.dir(), texts);
  Words words = original.paths();
  words.insert(words.begin(), {"update-index", "--"});
  git_.git(words);
  std::string commit = git_.git_line(
      {"commit-tree", "--no-gpg-sign", "-p", original.base, git_.git_line({"write-tree"})}, message);
  git_.git({"update-ref", "--no-deref", "HEAD", commit});
  return commit;
}

ChangedLines Worktree::changed_lines(const Original& original, const std::string& commit) const {
  const std::string patch = git_.git({"diff-tree", "-p", "-U0", "--text", original.base, commit});
  ChangedLines lines;
  bool in_hunks = false;
  for (std::string_view line : split(patch, '\n')) {
    in_hunks = (in_hunks && !line.starts_with("diff ")) || line.starts_with("@@");
    if (!in_hunks || (line.front() != '-' && line.front() != '+')) continue;
    if (line.ends_with('\r')) line.remove_suffix(1);
    std::string& side = line.front() == '-' ? lines.before : lines.after;
    side.append(side.empty() ? "" : "\n").append(line.substr(1));
  }
  return lines;
}

}  // namespace grite::harness
