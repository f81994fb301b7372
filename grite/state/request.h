#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "grite/event/event.h"
#include "grite/state/glob.h"

// What an actor may ask for. `decide` turns a request into events.

namespace grite {

constexpr Duration kDefaultLease = std::chrono::hours{2};

struct CreateRequest {
  TaskId task;
  Create create;
};

/// An Update, Comment, Label, Assign or Depend. One that would change nothing adds no event.
struct EditRequest {
  TaskId task;
  Payload edit;
};

inline Subject subject_of(const Glob& glob) {
  return std::string(kPathPrefix) + glob.text;
}

/// Where the claimant works, and for how long it wants the claim.
struct ClaimTerms {
  Duration ttl = kDefaultLease;
  std::string branch;
  std::string worktree;
  /// How long it has waited so far. The claim, or the collision, records it.
  Duration waited{};
};

struct ClaimRequest {
  /// Absent: the best ready task that has all of `labels`.
  std::optional<TaskId> task;
  std::vector<std::string> labels;
  ClaimTerms terms;
};

/// All of them or none. Each becomes a claim of the subject `path:GLOB`.
struct PathClaimRequest {
  std::vector<Glob> globs;
  ClaimTerms terms;
};

/// A claim that the actor believes it holds.
struct Held {
  Subject subject;
  /// The claim's id in hex, or a prefix of it. When given, it fences two agents that share an actor.
  std::string claim;
};

/// All of them or none. Several must all be paths.
struct RenewRequest {
  std::vector<Held> held;
  /// Absent: as long as the present lease.
  std::optional<Duration> ttl;
};

/// All of them or none.
struct ReleaseRequest {
  std::vector<Held> held;
  std::string note;
  ReleaseCause cause = ReleaseCause::holder;
};

/// Frees the claims that match every condition given. Matching none is no error.
struct SweepRequest {
  std::vector<Subject> subjects;
  /// An actor's name, or its id in hex.
  std::optional<std::string> holder;
  std::optional<Duration> older_than;
  std::string note;
};

struct SubmitRequest {
  Held held;
  /// Its `claim` is filled in.
  Submit submit;
};

struct CloseRequest {
  Held held;
  /// Its `claim` is filled in.
  Close close;
};

struct ReopenRequest {
  TaskId task;
};

/// A fact for the log, which no rule judges: a Verification, Wait, Attempt, Redact, or an edit's Collision.
struct RecordRequest {
  Subject subject;
  Payload fact;
};

using Request =
    std::variant<CreateRequest, EditRequest, ClaimRequest, PathClaimRequest, RenewRequest, ReleaseRequest,
                 SweepRequest, SubmitRequest, CloseRequest, ReopenRequest, RecordRequest>;

enum class Verdict : std::uint8_t {
  accepted,
  /// The one event is the collision.
  refused,
  /// There was no task to hand out, and there is no event.
  nothing_ready,
};

}  // namespace grite
