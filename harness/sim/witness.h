#pragma once

#include <set>
#include <unordered_map>

#include "grite/engine/caller.h"
#include "grite/log/store.h"
#include "grite/view/view.h"
#include "harness/sim/winners.h"

namespace grite::harness::sim {

/// Sees each write to a log, each move of a remote ref and each answer to a caller, and checks the invariants
/// there and then. What it finds goes to the journal. A clone is named by its number.
class Witness {
 public:
  explicit Witness(Journal& journal) : journal_(journal), winners_(journal) {}

  Chronicle& chronicle() { return chronicle_; }
  const Chronicle& chronicle() const { return chronicle_; }
  const Winners& winners() const { return winners_; }

  /// The clone's head is `head` now: it has been set, or has come through a power cut.
  void sees_head(std::size_t clone, const std::optional<CommitId>& head);
  void sees_copy(std::size_t original, std::size_t copy) { acknowledged_[copy] = acknowledged_[original]; }
  void sees_move(const std::string& ref, const CommitId& commit);
  /// The remote's refs were set to `refs` behind grite's back.
  void sees_wipe(const Tips& refs);
  /// All clones have synced, so what the remote lacks now is gone for good.
  void sees_rest() { winners_.forget_vanished(on_remote()); }
  bool remote_was_wiped() const { return wiped_; }

  /// `must_pass_gate`: the request was made online in a clone that had joined, and needs a gate.
  void hears(std::size_t clone, const std::optional<CommitId>& head, const Outcome& outcome,
             bool must_pass_gate);
  /// The request ended in an error, so a claim of it that lands has no owner.
  void hears_failure(const RequestId& request) { failed_.insert(request); }
  /// The new try may win and be killed just before it answers, which no protocol can tell from a yes.
  void hears_retry(const RequestId& request) { failed_.erase(request); }
  bool has_failed(const Event& event) const { return event.request && failed_.contains(*event.request); }

  /// The view must be the fold of the events that its commit reaches, taken in any order.
  void check_view(const View& view, Chance& chance);

  /// What any caller was told is in the log, and what the remote's refs reach.
  Marks acknowledged() const;
  Marks on_remote() const;

 private:
  void admit(const CommitRecord& tip);
  void count_event(const Event& event);
  void check_refusal(const Outcome& outcome, const Marks& log);
  Digest fresh_digest(const Marks& events, Chance& chance);

  Journal& journal_;
  Chronicle chronicle_;
  Winners winners_;
  Marks admitted_commits_;
  Marks admitted_events_;
  std::map<std::size_t, Marks> acknowledged_;
  std::map<Subject, Marks> subjects_;
  std::unordered_map<Marks, Digest> folded_;
  Tips refs_;
  std::set<RequestId> failed_;
  bool wiped_ = false;
};

}  // namespace grite::harness::sim
