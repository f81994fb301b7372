#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "grite/state/entry.h"

namespace grite {

/// Which ready tasks to go through, and in what order within one priority.
struct ReadyQuery {
  Timestamp now;
  /// A task must have all of them.
  std::vector<std::string> labels;
  /// Absent: oldest first. Else it starts at one of the oldest thousand, chosen by this number, and wraps
  /// round.
  std::optional<std::uint64_t> spread;
};

/// Takes entries one by one, and returns false to stop.
using EntryVisitor = std::function<bool(const Entry&)>;

/// What the rules may ask about the folded log.
class State {
 public:
  virtual ~State() = default;

  /// Nothing if the subject has no event.
  virtual std::optional<Entry> entry(const Subject& subject) const = 0;
  /// For a subject without events: an entry that is free, and no task.
  Entry entry_or_empty(const Subject& subject) const { return entry(subject).value_or(Entry{subject}); }
  /// Best first. Tasks that were abandoned three times come after all others.
  virtual void each_ready(const ReadyQuery& query, const EntryVisitor& visit) const = 0;
  /// Every subject with a gated or provisional claim, live or expired.
  virtual void each_claimed(const EntryVisitor& visit) const = 0;
  virtual std::vector<TaskId> children(const TaskId& task) const = 0;
};

}  // namespace grite
