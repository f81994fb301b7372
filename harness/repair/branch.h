#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/cli/workplace.h"

namespace grite::harness {

/// `place`, with the identity that the run makes its own commits under.
Workplace signing_as_run(const Workplace& place);

/// The branch that fixes land on, in the user's repository and perhaps on a remote. It only ever moves
/// forward, by compare-and-swap. Failures throw Error.
class Branch {
 public:
  /// `remote` is a name or a URL, or empty. Refuses a name that is no branch's, or that is checked out.
  Branch(Workplace repository, std::string name, std::string remote);

  const std::string& name() const { return name_; }
  bool shared() const { return !remote_.empty(); }

  /// Creates the branch at the commit `head`, or brings it up to that, and returns the base: the user's
  /// commit that its fixes are fixes of. A shared branch is never merged with `head`, and stays where it is
  /// if others are `at_work` on it. `scratch` is a worktree to merge in.
  std::string prepare(const std::string& head, const Workplace& scratch, bool at_work);

  /// Its commit now. A shared one is fetched, and the local branch follows.
  std::string tip();

  /// Adds a commit to `tip` that makes `paths` as `source` has them. False if the branch has moved.
  bool restore(const std::string& tip, const std::string& source, const std::set<std::string>& paths);

 private:
  std::optional<std::string> local_tip() const;
  std::optional<std::string> remote_tip() const;
  std::optional<std::string> joint_tip();
  bool move(const std::optional<std::string>& from, const std::string& to);
  std::string merged(const std::string& head, const std::string& tip, const Workplace& scratch) const;

  Workplace repository_;
  std::string name_;
  std::string ref_;
  std::string remote_;
};

}  // namespace grite::harness
