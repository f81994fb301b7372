#pragma once

#include <vector>

#include "miner/trace/intake.h"

namespace grite::miner {

/// Makes the holds of a trace from its steps, which it is told of in their order.
class HoldKeeper {
 public:
  HoldKeeper(const Intake& intake, Trace& trace);

  void claim(StepIndex step, const Granted& granted);
  void renew(StepIndex step, const Renewed& renewed);
  void release(StepIndex step, const Released& released);
  /// Returns the hold that the submit or close ends, if that is its author's.
  HoldIndex finish(StepIndex step, const Finished& finished);
  void withdraw(StepIndex step, Slot withdrawn);
  /// Judges the holds of the subject that no step has named as ended.
  void end_subject();

  /// The latest hold of the step's actor on its subject.
  HoldIndex latest_of(StepIndex step) const;

 private:
  Hold* named(Slot claim, StepIndex by);
  void note_turn(StepIndex step);
  void end(Hold& hold, Ending ending, StepIndex by);
  void judge_unended(Hold& hold);

  const Intake& intake_;
  Trace& trace_;
  std::vector<HoldIndex> latest_by_actor_;
  /// Where the history of lock files ends, which may be long before their import.
  Timestamp last_lock_;
  /// Of the subject at hand.
  std::size_t first_hold_ = 0;
  StepIndex last_turn_ = kNone;
  StepIndex last_gated_turn_ = kNone;
};

}  // namespace grite::miner
