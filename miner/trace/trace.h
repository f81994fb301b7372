#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/event/event.h"
#include "grite/state/history.h"

// A log reduced to what the detectors and the reports need. Equal sets of events give equal traces.

namespace grite::miner {

/// Places in the lists of a Trace.
using ActorIndex = std::uint32_t;
using SubjectIndex = std::uint32_t;
using StepIndex = std::uint32_t;
using HoldIndex = std::uint32_t;
/// No place: there is no such thing, or the log lacks it.
constexpr std::uint32_t kNone = UINT32_MAX;

/// In the order of Payload's alternatives.
enum class Kind : std::uint8_t {
  create,
  update,
  comment,
  label,
  assign,
  depend,
  claim,
  renew,
  release,
  submit,
  close,
  reopen,
  collision,
  import,
  verification,
  wait,
  attempt,
  redact,
  unknown,
};

/// One event.
struct Step {
  EventId id;
  Timestamp ts;
  SubjectIndex subject = kNone;
  ActorIndex actor = kNone;
  Kind kind = Kind::unknown;
  Via via = Via::lane;
  /// It confirms a provisional event that is in the trace too, and does not count again.
  bool repeat = false;
  /// A gate accepted it, at once or by a later confirmation.
  bool gated = false;
};

/// For a range-based loop. clang-tidy 14 cannot parse libstdc++ 12's std::views::iota.
struct StepRange {
  StepIndex first = 0;
  StepIndex last = 0;

  StepRange begin() const { return *this; }
  StepRange end() const { return {last, last}; }
  StepIndex operator*() const { return first; }
  void operator++() { ++first; }
  bool operator==(const StepRange&) const = default;
};

/// A task, a path, a lock file, or an actor that waits for any task.
struct TracedSubject {
  enum class Type : std::uint8_t { task, path, lockfile, other };
  Subject key;
  /// A task's last title; otherwise empty.
  std::string title;
  Type type = Type::other;
  /// Its steps are those from `first` up to `end`, in the fold's order.
  StepIndex first = 0;
  StepIndex end = 0;
  /// Null where each step follows the one before.
  std::shared_ptr<const History> branches;

  StepRange steps() const { return {first, end}; }
};

enum class Ending : std::uint8_t {
  open,        ///< It was still held when the log ends.
  released,    ///< Its holder let go.
  submitted,   ///< By its holder.
  closed,      ///< By its holder.
  superseded,  ///< By its holder's next claim, or by another's submit or close while the lease ran.
  lost,        ///< It was provisional, and another actor's turn counted.
  untold,      ///< Its holder never heard that it had won.
  expired,     ///< The lease ran out, and no claim came after it.
  taken_over,  ///< The lease ran out, and another actor claimed the subject.
  forced,      ///< Another actor released it.
  exited,      ///< The process that it was tied to ended.
};

/// A claim, from its grant to its end.
struct Hold {
  SubjectIndex subject = kNone;
  ActorIndex actor = kNone;
  StepIndex claim = kNone;
  /// The step that ended it.
  StepIndex ended_by = kNone;
  Timestamp start;
  /// Never before `start`. The end of the lease or of the log, if that came first.
  Timestamp end;
  /// After its last renewal. An imported claim has no lease.
  std::optional<Timestamp> expires;
  /// How long its holder had waited for it.
  Duration waited{};
  Ending ending = Ending::open;
  /// For an imported claim: how many claims the source commit that released it released in all.
  std::uint32_t released_with = 0;

  Duration length() const { return end - start; }
};

/// A collision, or the start of a wait: the step's kind says which. A wait has `claim` and `held`.
struct Setback {
  StepIndex step = kNone;
  Action action = Action::claim;
  Reason reason = Reason::held;
  bool picked = false;
  /// Who was in the way, with which event, and the hold that the event began.
  ActorIndex holder = kNone;
  StepIndex rival = kNone;
  HoldIndex hold = kNone;
  /// The actor's own latest hold on the subject.
  HoldIndex own = kNone;
  /// The actor's own provisional event that lost.
  StepIndex withdraws = kNone;
  /// For a wait: the actor's claim or collision that ended it.
  StepIndex outcome = kNone;
  /// By the actor's own clock. Zero for a wait without an outcome.
  Duration waited{};
};

/// A submit or a close. One that only accepts a submit is none.
struct Completion {
  StepIndex step = kNone;
  /// The hold that it ended.
  HoldIndex hold = kNone;
  /// The completion that counts for its open period, if this one does not.
  StepIndex duplicate_of = kNone;
};

/// A close by an agent, whether or not it accepts a submit.
struct Closing {
  StepIndex step = kNone;
  /// The submit that it accepts.
  StepIndex accepts = kNone;
  bool forced = false;
  /// The task named a check at the time.
  bool checked = false;
  /// The run of the check that it rests on: the one it or its submit names, or else the last that it follows.
  StepIndex verification = kNone;
  bool passed = false;
};

/// A reopen, and a submit or close that it undoes.
struct Reopening {
  StepIndex step = kNone;
  StepIndex ends = kNone;
};

enum class Field : std::uint8_t { title, body, priority, parent, check, check_arg, deferred, links };

/// One field that a create or an update sets.
struct Write {
  StepIndex step = kNone;
  Field field = Field::title;
  /// A hash of the value.
  std::uint64_t value = 0;
};

/// A task that an agent created, with the title that it gave.
struct Creation {
  StepIndex step = kNone;
  std::string title;
};

/// Every list that names steps is in the order of the steps. One thread at a time.
struct Trace {
  /// By id.
  std::vector<Actor> actors;
  /// By key.
  std::vector<TracedSubject> subjects;
  /// By subject.
  std::vector<Step> steps;
  std::vector<Hold> holds;
  std::vector<Setback> collisions;
  std::vector<Setback> waits;
  std::vector<Completion> completions;
  std::vector<Closing> closings;
  std::vector<Reopening> reopenings;
  std::vector<Write> writes;
  std::vector<Creation> creations;
  /// The earliest and the latest time of any step.
  Timestamp start;
  Timestamp end;

  /// Whether `earlier` is `later` or is reached from it along `after`. False across subjects.
  bool follows(StepIndex later, StepIndex earlier) const;
  bool concurrent(StepIndex a, StepIndex b) const { return !follows(a, b) && !follows(b, a); }
  /// The hold that this claim began, or kNone.
  HoldIndex hold_of(StepIndex claim) const;
  /// Names the open period that a step is in: the last reopen that it follows, or kNone.
  StepIndex period_of(StepIndex step) const;
  const Actor& actor_of(StepIndex step) const { return actors[steps[step].actor]; }
  /// For people: a task's short id and its title, or the key. The text is the users', and not escaped.
  std::string label(SubjectIndex subject) const;
};

/// The member of a list of the trace that is about `step`, or null.
template <class Item>
const Item* item_at(const std::vector<Item>& items, StepIndex step) {
  const auto found = std::ranges::lower_bound(items, step, {}, &Item::step);
  return found != items.end() && found->step == step ? &*found : nullptr;
}

/// Zero where clocks disagree about the order.
inline Duration elapsed(Timestamp from, Timestamp to) {
  return std::max(to - from, Duration{});
}

std::string_view name_of(Kind kind);
std::string_view name_of(Ending ending);
std::string_view name_of(Field field);

}  // namespace grite::miner
