#include "harness/repair/branch.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/secrets.h"
#include "grite/base/text.h"
#include "grite/commands/render.h"
#include "harness/cli/git.h"
#include "harness/judge/audit.h"
#include "harness/judge/snapshot.h"

namespace grite::harness {
namespace {

/// Marks the commits that the run itself makes, as kTaskTrailer does its agents'.
constexpr std::string_view kRunTrailer = "Grite-Repair";
constexpr int kMostMoves = 5;

}  // namespace

Workplace signing_as_run(const Workplace& place) {
  return place.with("GIT_AUTHOR_NAME", "grite repair")
      .with("GIT_AUTHOR_EMAIL", "repair@grite.invalid")
      .with("GIT_COMMITTER_NAME", "grite repair")
      .with("GIT_COMMITTER_EMAIL", "repair@grite.invalid");
}

Branch::Branch(Workplace repository, std::string name, std::string remote)
    : repository_(std::move(repository)),
      name_(std::move(name)),
      ref_("refs/heads/" + name_),
      remote_(std::move(remote)) {
  if (name_.starts_with('-') || name_ == "HEAD" || !repository_.try_git({"check-ref-format", ref_}).ok())
    throw Error(Exit::bad_input, fmt::format("'{}' is no name for a branch", name_),
                "try --branch grite/repair");
  const std::string worktrees = repository_.git({"worktree", "list", "--porcelain"});
  if (worktrees.find("\nbranch " + ref_ + "\n") != std::string::npos) {
    throw Error(Exit::bad_input,
                fmt::format("the branch {} is checked out, so fixes cannot land on it", name_),
                "switch that worktree to another branch, or name a new one with --branch");
  }
}

std::optional<std::string> Branch::local_tip() const {
  return object_named(repository_, ref_ + "^{commit}");
}

std::optional<std::string> Branch::remote_tip() const {
  const std::string listed = repository_.git({"ls-remote", "--", remote_, ref_});
  const std::size_t end = listed.find("\t" + ref_ + "\n");
  if (end == std::string::npos) return std::nullopt;
  const std::size_t start = listed.rfind('\n', end) + 1;
  std::string commit = listed.substr(start, end - start);
  if (!repository_.try_git({"cat-file", "-e", commit}).ok()) {
    repository_.git({"fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
                     "--no-auto-maintenance", "--refmap=", "--", remote_, ref_});
  }
  return commit;
}

/// The later of the local and the remote branch, to which the other is moved.
std::optional<std::string> Branch::joint_tip() {
  for (int tries = 0; tries < kMostMoves; ++tries) {
    auto local = local_tip();
    const auto remote = shared() ? remote_tip() : local;
    if (local == remote) return local;
    if (remote && (!local || is_ancestor(repository_, *local, *remote))) {
      if (repository_.try_git({"update-ref", ref_, *remote, local.value_or("")}).ok()) return remote;
    } else if (local && (!remote || is_ancestor(repository_, *remote, *local))) {
      if (move(remote, *local)) return local;
    } else {
      throw Error(Exit::conflict,
                  fmt::format("the branch {} here and on {} have diverged", name_, mask_secrets(remote_)),
                  "rename or delete the local one, or name a new one with --branch");
    }
  }
  throw Error(Exit::conflict, fmt::format("cannot move the branch {}", name_), "run the command again");
}

bool Branch::move(const std::optional<std::string>& from, const std::string& to) {
  const ProcessResult result =
      shared() ? repository_.try_git({"push", "-q", "--no-verify", "--no-follow-tags",
                                      "--recurse-submodules=no", "--", remote_, to + ":" + ref_})
               : repository_.try_git({"update-ref", "-m", "grite repair", ref_, to, from.value_or("")});
  if (result.ok()) return true;
  if ((shared() ? remote_tip() : local_tip()) != from) return false;
  throw Error(Exit::environment,
              fmt::format("cannot write the branch {}: {}", name_, mask_secrets(trim(result.err))),
              "name another with --branch");
}

/// `head` is the first parent, so that it is the base.
std::string Branch::merged(const std::string& head, const std::string& tip, const Workplace& scratch) const {
  check_out(scratch, head);
  const ProcessResult merge = signing_as_run(scratch).try_git(
      {"-c", "core.hooksPath=/dev/null", "-c", "rerere.enabled=false", "merge", "-q", "--no-ff",
       "--no-gpg-sign", "--no-verify-signatures", "-m",
       fmt::format("Carry the repairs over to {:.12}\n\n{}: merge\n", head, kRunTrailer), tip});
  if (merge.ok()) return scratch.git_line({"rev-parse", "HEAD"});
  throw Error(
      Exit::conflict,
      fmt::format("the branch {} of an earlier run does not merge with HEAD:\n{}", name_,
                  trim(merge.out + merge.err)),
      fmt::format("merge it yourself, drop it with `git branch -D {}`, or name a new one with --branch",
                  shell_word(name_)));
}

std::string Branch::prepare(const std::string& head, const Workplace& scratch, bool at_work) {
  for (int tries = 0; tries < kMostMoves; ++tries) {
    const auto tip = joint_tip();
    if (!tip || (*tip != head && !(shared() && at_work) && is_ancestor(repository_, *tip, head))) {
      if (move(tip, head)) return head;
    } else if (shared()) {
      return repository_.git_line({"rev-list", "-1", "--first-parent", "--invert-grep", "--basic-regexp",
                                   fmt::format("--grep=^{}: ", kTaskTrailer),
                                   fmt::format("--grep=^{}: ", kRunTrailer), *tip});
    } else if (is_ancestor(repository_, head, *tip) || move(tip, merged(head, *tip, scratch))) {
      return head;
    }
  }
  throw Error(Exit::conflict, fmt::format("the branch {} keeps moving", name_), "run the command again");
}

std::string Branch::tip() {
  if (auto tip = joint_tip()) return *std::move(tip);
  throw Error(Exit::conflict, fmt::format("the branch {} was deleted during the run", name_),
              "run the command again");
}

bool Branch::restore(const std::string& tip, const std::string& source, const std::set<std::string>& paths) {
  std::string entries;
  const SpareIndex index(repository_, tip);
  for (const std::string& path : paths) index.git({"update-index", "--force-remove", "--", path});
  for (const std::string& path : paths)
    entries += literal(repository_).git({"ls-tree", "-r", "-z", "--full-tree", source, "--", path});
  index.git({"update-index", "-z", "--replace", "--index-info"}, entries);
  const std::string commit =
      signing_as_run(repository_)
          .git_line({"commit-tree", "--no-gpg-sign", "-p", tip, std::string(trim(index.git({"write-tree"})))},
                    fmt::format("Take back changes that no verification backs\n\n{}\n\n{}: restore\n",
                                fmt::join(paths, "\n"), kRunTrailer));
  return move(tip, commit);
}

}  // namespace grite::harness
