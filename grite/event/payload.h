#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "grite/base/id.h"
#include "grite/base/time.h"
#include "grite/event/signer.h"

// What each kind of event says. docs/format.md gives the encoding.

namespace grite {

/// What an event is about: a task's id in hex, `path:GLOB`, or `actor:ID`.
using Subject = std::string;
constexpr std::string_view kPathPrefix = "path:";

/// A relation that blocks nothing.
struct Link {
  std::string type;
  std::string target;

  bool operator==(const Link&) const = default;
};

/// The record in another tool that a task was imported from.
struct Origin {
  std::string format;
  std::string id;
  Timestamp updated;
  /// A JSON object: what the format's reader needs in order to write the record again.
  std::string record;

  bool operator==(const Origin&) const = default;
};

/// The last-writer-wins fields of a task. Those that are absent stay as they are.
struct Fields {
  std::optional<std::string> title;
  std::optional<std::string> body;
  std::optional<int> priority;
  /// An empty inner value removes the parent.
  std::optional<std::optional<TaskId>> parent;
  std::optional<std::string> check;
  std::optional<std::string> check_arg;
  std::optional<bool> deferred;
  std::optional<std::vector<Link>> links;
  std::optional<Origin> origin;

  bool operator==(const Fields&) const = default;
};

struct Create {
  Fields fields;
  std::vector<std::string> labels;
  std::vector<std::string> assignees;
  std::vector<TaskId> blocked_by;
  /// Globs from the repository's root, claimed with the task. They never change.
  std::vector<std::string> paths;
  std::vector<std::string> aliases;
  /// Those of `paths` that name one file.
  std::vector<std::string> files;
};

struct Update {
  Fields fields;
};

struct Comment {
  std::string body;
  /// Imported comments with one key are one comment. Empty for others.
  std::string key;
  /// Who wrote it and when, where that is not the event's own actor and time.
  std::string author;
  std::optional<Timestamp> written;
};

/// A change to a set in which an add beats a concurrent remove.
template <class Tag, class Member>
struct SetChange {
  std::vector<Member> add;
  std::vector<Member> remove;
};
using Label = SetChange<struct LabelTag, std::string>;
using Assign = SetChange<struct AssignTag, std::string>;
using Depend = SetChange<struct DependTag, TaskId>;

struct Claim {
  Timestamp expires;
  /// The expired claim that this one ends.
  std::optional<EventId> takes_over;
  std::string branch;
  std::string worktree;
  bool offline = false;
  /// The subject is a path that names one file.
  bool file = false;
  /// How long the claimant had waited for it, by its own clock.
  Duration waited{};
  /// For an imported one: the commit that it was read from.
  std::string source;
};

struct Renew {
  EventId claim;
  Timestamp expires;
};

enum class ReleaseCause : std::uint8_t {
  holder,  ///< The holder gave it up.
  forced,  ///< Someone else took it away; the holder is fenced.
  exited,  ///< The process that it was tied to ended.
  untold,  ///< It landed at the gate, but nobody heard so.
};

struct Release {
  EventId claim;
  ReleaseCause cause = ReleaseCause::holder;
  std::string note;
  /// Whose claim it was, when forced.
  std::optional<Actor> holder;
  /// For an imported one: the commit that it was read from.
  std::string source;
};

struct Submit {
  std::optional<EventId> claim;
  std::string branch;
  std::string commit;
  std::string url;
  std::optional<EventId> verification;
};

struct Close {
  std::optional<EventId> claim;
  std::string reason;
  bool forced = false;
  std::optional<EventId> verification;
};

struct Reopen {
  /// The close or submit, and what a provisional one stood on.
  std::vector<EventId> ends;
};

/// `edit` is a change to a file, which `grite guard` judges.
enum class Action : std::uint8_t { claim, renew, release, submit, close, reopen, edit };

enum class Reason : std::uint8_t {
  held,       ///< `holder` has a live claim.
  fenced,     ///< The actor's claim was taken over or released by force.
  not_held,   ///< The actor has no claim to act on.
  closed,     ///< `holder` closed the task.
  submitted,  ///< `holder` submitted the task.
  blocked,    ///< `blockers` must close first.
  open,       ///< There is no close or submit to undo.
  overtaken,  ///< A provisional event lost to `holder`, who has since let go.
  unchecked,  ///< The task names a check that has not passed.
};

/// A refusal.
struct Collision {
  Action action = Action::claim;
  Reason reason = Reason::held;
  std::optional<Actor> holder;
  /// The claim, submit or close that stood in the way.
  std::optional<EventId> rival;
  std::optional<Timestamp> expires;
  /// The subject that `rival` belongs to, where an overlap of paths makes it another one.
  Subject contested;
  /// Open blockers and children, or the ancestor that holds the task back.
  std::vector<TaskId> blockers;
  /// The actor's own provisional event that lost, and no longer counts.
  std::optional<EventId> withdraws;
  /// grite chose the task, not the actor, and went on to another.
  bool picked = false;
  /// How long the actor had waited before it gave up, by its own clock.
  Duration waited{};
};

/// The importer's signature under a batch of imported events.
struct Import {
  std::string format;
  std::string file;
  std::int64_t created = 0;
  std::int64_t updated = 0;
  /// BLAKE2b-256, in hex, of the sorted ids of the events that the import key signed.
  std::string digest;
};

/// One run of a task's check.
struct Verification {
  std::string check;
  std::string argument;
  std::string command;
  /// Where the command was defined: `git-config`, `default-branch` or `work-tree`.
  std::string source;
  bool passed = false;
  int exit = 0;
  bool timed_out = false;
  /// The git tree of the files that were checked, and the commit that the worktree was on.
  std::string tree;
  std::string commit;
  /// The end of what it printed.
  std::string output;
  Duration took{};
};

/// An actor has begun to wait for the subject or, where the subject is the actor, for any task with `labels`.
struct Wait {
  std::optional<Actor> holder;
  /// The claim or submit in the way, and its subject where that is another.
  std::optional<EventId> rival;
  Subject contested;
  std::vector<std::string> labels;
  std::optional<Timestamp> until;
};

enum class AttemptResult : std::uint8_t {
  failed,  ///< Nothing that was tried passed.
  fixed,   ///< `after` passes where `before` did not.
  faster,  ///< `after` passes, and is quicker than `before`.
  slower,  ///< `after` passes, and is not quicker.
};

/// What an agent tried on a task, so that no other has to try it again.
struct Attempt {
  AttemptResult result = AttemptResult::failed;
  std::string summary;
  /// From the repository's root.
  std::string file;
  /// What was wrong when the attempt began.
  std::string symptom;
  /// The text that was changed, and what it became.
  std::string before;
  std::string after;
  /// A short digest of each candidate that was ruled out.
  std::vector<std::string> tried;
  /// Words by which like attempts are found, such as `op:softmax`.
  std::vector<std::string> tags;
};

/// Hides the text of an event of the same subject from every output. The log keeps it.
struct Redact {
  EventId event;
};

/// A kind or a format version that this release does not know, or a `merge`. It is kept and has no effect.
struct Unknown {
  std::string kind;
};

using Payload = std::variant<Create, Update, Comment, Label, Assign, Depend, Claim, Renew, Release, Submit,
                             Close, Reopen, Collision, Import, Verification, Wait, Attempt, Redact, Unknown>;

/// The names that the log and the output use.
std::string_view kind_of(const Payload& payload);
std::string_view name_of(ReleaseCause cause);
std::string_view name_of(Action action);
std::string_view name_of(Reason reason);
std::string_view name_of(AttemptResult result);

}  // namespace grite
