#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "grite/event/event.h"
#include "grite/state/digest.h"
#include "grite/state/state.h"

namespace grite {

class Database;
class Query;

/// The view's file cannot be used. Deleting it is safe, and the engine then builds it again.
class DamagedView : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct TaskFilter {
  enum class Which : std::uint8_t { open, closed, all };
  Which which = Which::open;
  /// Only the tasks that are ready at this time.
  std::optional<Timestamp> ready_at;
  /// A task must have all of them.
  std::vector<std::string> labels;
  /// Words that must all be in the title, body or aliases, in any ASCII letter case.
  std::string search;
  std::optional<std::int64_t> limit;
};

struct EventFilter {
  std::optional<Subject> subject;
  std::optional<Timestamp> since;
  /// An actor's name, or its id in hex.
  std::optional<std::string> by;
  /// Only the newest this many.
  std::optional<std::int64_t> limit;
  /// Only these kinds, unless it is empty.
  std::vector<std::string> kinds;
};

/// Each open task is in exactly one of the five groups after `open`, the first that fits.
struct Counts {
  std::int64_t closed = 0;
  std::int64_t open = 0;
  std::int64_t submitted = 0;
  std::int64_t held = 0;
  std::int64_t deferred = 0;
  /// By a blocker or an open child.
  std::int64_t blocked = 0;
  std::int64_t ready = 0;
};

/// A line of the log that is no valid event.
struct SetAside {
  CommitId commit;
  std::string reason;
};

using EventVisitor = std::function<void(const Event&)>;

/// Reads the SQLite cache of the log. One thread at a time. Any call may throw DamagedView.
class View : public State {
 public:
  explicit View(Database& database) : db_(database) {}

  std::optional<Entry> entry(const Subject& subject) const override;
  void each_ready(const ReadyQuery& query, const EntryVisitor& visit) const override;
  void each_claimed(const EntryVisitor& visit) const override;
  std::vector<TaskId> children(const TaskId& task) const override;

  /// The tasks that name `task` as a blocker.
  std::vector<TaskId> dependents(const TaskId& task) const;
  /// The task with this id, alias or unique prefix of an id.
  /// Throws Error: not found, or bad input when several match.
  TaskId resolve(std::string_view name) const;
  /// By priority, oldest first.
  void each_task(const TaskFilter& filter, const EntryVisitor& visit) const;
  /// The tasks, open or closed, whose titles are at least `percent` like `title`; the likest first. It
  /// compares only a few dozen that share a rare word, so among very many titles without one it can miss
  /// some.
  std::vector<Entry> titled_like(std::string_view title, int percent) const;
  /// Every subject with a provisional turn or an unreported loss.
  void each_unsettled(const EntryVisitor& visit) const;
  /// Of the tasks that have all of `labels`.
  Counts counts(Timestamp now, const std::vector<std::string>& labels = {}) const;

  /// Oldest first: one subject's events in the fold's order, otherwise by time. The same in every clone.
  void each_event(const EventFilter& filter, const EventVisitor& visit) const;
  /// In the order in which the view took them in, the events after the first `count`, and at most `limit`.
  void each_arrival(std::int64_t count, std::int64_t limit, const EventVisitor& visit) const;
  /// How many events the view held once it had taken in the one with this id or unique prefix of an id.
  /// Throws Error: not found, or bad input.
  std::int64_t arrival_of(std::string_view event) const;
  /// The events that `request` wrote, if it is among the last hundred thousand.
  std::vector<Event> events_of(const RequestId& request) const;
  std::int64_t event_count() const;
  std::vector<SetAside> set_aside() const;

  /// A hash of the state, equal wherever the events are equal. It leaves out all that depends on the time.
  Digest digest() const;
  /// The commit whose events the view holds.
  std::optional<CommitId> commit() const;

 protected:
  Database& db() const { return db_; }

 private:
  /// Returns false if the visitor stopped it. `rows` selects the state and the hindrance.
  bool visit_entries(Query& rows, const EntryVisitor& visit) const;

  Database& db_;
};

}  // namespace grite
