#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "grite/event/event.h"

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

/// Where the claimant works, and for how long it wants the claim.
struct ClaimTerms {
  Duration ttl = kDefaultLease;
  std::string branch;
  std::string worktree;
};

struct ClaimRequest {
  /// Absent: the best ready task that has all of `labels`.
  std::optional<TaskId> task;
  std::vector<std::string> labels;
  ClaimTerms terms;
};

/// A claim that the actor believes it holds.
struct Held {
  Subject subject;
  /// The claim's id in hex, or a prefix of it. When given, it fences two agents that share an actor.
  std::string claim;
};

struct RenewRequest {
  Held held;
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

using Request = std::variant<CreateRequest, EditRequest, ClaimRequest, RenewRequest, ReleaseRequest,
                             SweepRequest, SubmitRequest, CloseRequest, ReopenRequest>;

enum class Verdict : std::uint8_t {
  accepted,
  /// The one event is the collision.
  refused,
  /// There was no task to hand out, and there is no event.
  nothing_ready,
};

}  // namespace grite
