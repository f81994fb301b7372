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

/// The id of a caller's write after the one with this id.
RequestId next_request(const RequestId& request);

Outcome outcome_of(const State& state, Verdict verdict, std::vector<Event> events,
                   const std::vector<Subject>& subjects);

/// What an earlier try of the caller's request achieved, if there was one and it stands.
std::optional<Outcome> earlier_outcome(const View& view, const Caller& caller);

/// False if `event` is a claim that is not in effect.
bool still_stands(const State& state, const Event& event);

}  // namespace grite
