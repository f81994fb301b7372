#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "grite/event/limits.h"
#include "grite/event/payload.h"

namespace grite {

/// The period for which a claim keeps others out.
struct Lease {
  /// The claim or renew that set it, and that event's time.
  EventId event;
  Timestamp start;
  Timestamp stated_end;
  /// When this clone first saw `event`. The view sets it; it is no part of the fold or the digest.
  std::optional<Timestamp> seen;

  /// When this clone stops honouring it: never later than its length after first sight.
  Timestamp end() const { return seen && *seen < start ? *seen + (stated_end - start) : stated_end; }

  bool operator==(const Lease&) const = default;
};

enum class Phase : std::uint8_t { claimed, submitted, closed };

/// The claim, submit or close that is in effect. A subject is in at most one of these phases.
struct Turn {
  Phase phase = Phase::claimed;
  /// The event that began it. A confirmed turn keeps the id of its provisional event.
  EventId id;
  std::optional<EventId> confirmation;
  Actor actor;
  Timestamp since;
  /// Whether a gate accepted the event that began it.
  bool gated = false;
  /// What the event said: Claim, Submit or Close, by `phase`.
  std::variant<Claim, Submit, Close> terms;
  /// For a claim.
  Lease lease;

  bool named_by(const EventId& event) const { return event == id || event == confirmation; }
  bool live(Timestamp now) const { return phase == Phase::claimed && now < lease.end(); }
};

/// A provisional event that no longer counts, and whose author has not logged that yet.
struct Loss {
  EventId event;
  Action action = Action::claim;
  Actor actor;
  /// The event that it lost to, and that event's author.
  EventId rival;
  Actor winner;
};

/// An actor whose claim was ended by another. It may not act on the task until it claims it again.
struct Fence {
  ActorId actor;
  EventId rival;
  Actor by;
};

/// Who has a subject.
struct Standing {
  /// By the events that passed a gate.
  std::optional<Turn> gated;
  /// By the provisional events that count on top of those.
  std::optional<Turn> provisional;
  std::vector<Loss> losses;
  std::vector<Fence> fences;
  /// How many claims ended without their holder's word.
  std::uint32_t abandoned = 0;

  /// What is in effect, or null when the subject is free.
  const Turn* current() const { return provisional ? &*provisional : gated ? &*gated : nullptr; }
  /// What a decision goes by, or null. One that will pass a gate heeds no provisional event.
  const Turn* heeded(bool at_gate) const { return !at_gate ? current() : gated ? &*gated : nullptr; }
  /// `current()` if it is in `phase`, else null. A claim may have expired.
  const Turn* in(Phase phase) const {
    return current() != nullptr && current()->phase == phase ? current() : nullptr;
  }
};

/// What a task says. The sets are sorted.
struct Task {
  TaskId id;
  std::string title;
  std::string body;
  int priority = limits::kDefaultPriority;
  std::optional<TaskId> parent;
  std::string check;
  std::string check_arg;
  bool deferred = false;
  std::vector<std::string> labels;
  std::vector<std::string> assignees;
  std::vector<TaskId> blocked_by;
  std::vector<std::string> paths;
  /// Those of `paths` that name one file.
  std::vector<std::string> files;
  std::vector<std::string> aliases;
  std::vector<Link> links;
  std::optional<Origin> origin;
  Actor author;
  Timestamp created;
  Timestamp updated;
  std::uint32_t comment_count = 0;
  /// The keys of the imported comments.
  std::vector<std::string> comment_keys;
};

/// What other tasks mean for a task. The view works it out; it is no part of the fold.
struct Relations {
  bool open_child = false;
  /// It, or an ancestor, has an open blocker.
  bool blocked = false;
  /// It, or an ancestor, is deferred.
  bool deferred = false;
  /// Blockers, or a parent, that name no task in the log. They have no effect.
  std::vector<TaskId> unknown;
};

/// The state of one subject.
struct Entry {
  Subject subject;
  /// The events that no other follows, sorted, and the greatest depth among them.
  std::vector<EventId> heads;
  std::uint32_t depth = 0;
  Standing standing;
  /// Whether the subject is a task that has been created. If not, `task` means nothing.
  bool is_task = false;
  Task task;
  Relations relations;

  bool closed() const { return standing.in(Phase::closed) != nullptr; }

  /// Whether `claim task` may hand it out, paths aside.
  bool ready(Timestamp now) const {
    const Turn* turn = standing.current();
    const bool free = turn == nullptr || (turn->phase == Phase::claimed && !turn->live(now));
    return is_task && free && !relations.open_child && !relations.blocked && !relations.deferred;
  }
};

/// Across what a claim is exclusive.
enum class Scope : std::uint8_t { local, remote, provisional };

Scope scope_of(const Turn& claim, bool joined);
std::string_view name_of(Scope scope);

}  // namespace grite
