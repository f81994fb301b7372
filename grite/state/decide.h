#pragma once

#include <optional>
#include <vector>

#include "grite/state/request.h"
#include "grite/state/state.h"

namespace grite {

/// All that the rules may know besides the state.
struct Circumstances {
  Actor actor;
  Timestamp now;
  /// The events will pass a gate, so no provisional event is heeded.
  bool at_gate = false;
  bool offline = false;
  /// A random number that spreads clones over the tasks of one priority. Absent: take the oldest.
  std::optional<std::uint64_t> spread;
};

struct Decision {
  Verdict verdict = Verdict::accepted;
  /// Their subjects and payloads. The engine fills in the rest.
  std::vector<Draft> drafts;
  /// What the request was about, whether or not it changes anything.
  std::vector<Subject> subjects;
};

/// What `request` adds to the log, or why it may not. Reads no clock and no disk.
/// Throws Error for a request that is wrong in itself: an unknown task, text past a limit, a cycle.
Decision decide(const State& state, const Request& request, const Circumstances& circumstances);

/// The confirmation of `entry`'s provisional turn, or the collision that withdraws it.
Decision confirm(const State& state, const Entry& entry, Timestamp now);

/// The collision that records `loss`, one of `entry`'s.
Draft concede(const Entry& entry, const Loss& loss);

bool is_claim(const Request& request);

/// Whether the request's events must pass a gate to be exclusive across clones.
bool needs_gate(const Request& request);

/// Whether the request can change who has a subject.
bool changes_standing(const Request& request);

}  // namespace grite
