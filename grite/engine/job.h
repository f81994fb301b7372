#pragma once

#include <exception>
#include <optional>
#include <vector>

#include "grite/engine/caller.h"
#include "grite/state/decide.h"
#include "grite/view/view.h"

namespace grite {

/// A request on its way through the engine. Its caller's thread waits while another may serve it.
struct Job {
  Caller& caller;
  const Request& request;
  std::optional<Outcome> outcome;
  std::exception_ptr error;
  /// Its caller holds the remote lock, so no push is in flight.
  bool holds_remote = false;

  bool answered() const { return outcome || error; }
  /// The outcome, or the error thrown.
  Outcome take();
};

/// How events are signed.
struct Stamp {
  const Signer& signer;
  Timestamp now;
  Via via = Via::lane;
  std::optional<RequestId> request;
};

/// Signs each draft after the newest events of its subject, the earlier drafts included.
std::vector<Event> sign_all(const State& state, std::vector<Draft> drafts, const Stamp& stamp);

Outcome outcome_of(const State& state, Verdict verdict, std::vector<Event> events,
                   const std::vector<Subject>& subjects);

/// What an earlier try of the caller's request achieved, if there was one and it stands.
std::optional<Outcome> earlier_outcome(const View& view, const Caller& caller);

/// False if `event` is a claim that is not in effect.
bool still_stands(const State& state, const Event& event);

}  // namespace grite
