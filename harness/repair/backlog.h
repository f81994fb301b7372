#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "harness/judge/audit.h"
#include "harness/repair/branch.h"
#include "harness/repair/order.h"
#include "harness/repair/survey.h"

namespace grite::harness {

/// A file's task, as last audited.
struct Ticket {
  RepairTask task;
  /// The verification that backs the file on the branch, or empty.
  std::string verification;
  /// The actor that holds it, or empty.
  std::string holder;
  /// Why it was reopened, if this run did that.
  std::string objection;
  /// For one kernel of a family: it fails with the branch's files, whatever became of the others.
  bool still_fails = false;

  bool fixed() const { return task.closed && !verification.empty() && !still_fails; }
};

/// The tasks of a run: one for each file that needs work. Failures throw Error.
class Backlog {
 public:
  /// `repository` acts as the run. `scratch` is a worktree that this may reset, and `base` the user's commit.
  Backlog(Workplace repository, Workplace scratch, Branch& branch, const Plan& plan, PinnedCheck pin,
          std::string base, std::vector<Family> families);

  /// By path.
  const std::map<std::string, Ticket>& tickets() const { return tickets_; }

  /// Finds the tasks that earlier runs on this branch, or other machines, opened for these kernels. One is
  /// withdrawn if its file, or what judges that, has changed since. Throws Error (conflict) if another
  /// clone's run is in the way.
  void adopt(const Survey& kernels);

  /// Afterwards a task is closed only if a verification backs its file on the branch, and no other of their
  /// files differs from the base there. Tasks that are held are left alone. Returns the paths taken back.
  std::set<std::string> audit();
  /// Lands again the verified fixes that an agent overwrote by moving the branch.
  void put_back_lost_fixes();

  /// Gives the file a task if it has none, and hands that to the agents.
  void queue(const std::string& path, const std::string& report);
  /// For a file that needs no work. An open task is closed if the file is `right`, and else left out of the
  /// run.
  void retire(const std::string& path, bool right);
  /// For the closed task of a family that is mended only in part. Its fix stays on the branch.
  void reopen_for(const std::string& path, const std::vector<std::string>& kernels) const;

 private:
  /// At the base.
  Original original_of(const std::string& path) const;
  bool differs(const std::string& commit, const std::string& other, const std::string& path) const;
  Json refresh(Ticket& ticket) const;
  bool fits(const RepairTask& task) const;
  std::string create(const std::string& path, const std::string& report, bool queued) const;
  void withdraw(const RepairTask& task, const std::string& reason) const;
  /// False if `tip` is out of date.
  bool audit_one(Ticket& ticket, const std::string& path, const std::string& tip);
  bool try_to_close(const Ticket& ticket, const std::string& path, const std::string& tip) const;

  Workplace repository_;
  Workplace scratch_;
  Branch& branch_;
  const Plan& plan_;
  PinnedCheck pin_;
  std::string base_;
  std::vector<Family> families_;
  std::string check_;
  std::map<std::string, Ticket> tickets_;
};

}  // namespace grite::harness
