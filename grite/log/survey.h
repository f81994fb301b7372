#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "grite/log/object_database.h"

namespace grite {

using CommitSet = std::unordered_set<CommitId>;

/// What is known of the log from outside its commits.
struct Evidence {
  /// What the head ref holds, and the head that the view reflects.
  std::optional<CommitId> head;
  std::optional<CommitId> reflected;
  /// Other commits that the log is known to have reached.
  std::vector<CommitId> reached;
  /// The events in the view.
  std::unordered_set<EventId> events;
  /// Those are all that `reflected` reaches.
  bool has_all_events = false;
};

/// The id of the event in a line of the log.
EventId id_in_line(std::string_view line);

/// Every commit that a store holds, whether or not a ref reaches it.
class Survey {
 public:
  /// Reads every object. None may be damaged. Throws Error.
  explicit Survey(ObjectDatabase& objects);

  bool has_commit(const CommitId& id) const { return commits_.contains(id); }
  /// It is here, and so are all its ancestors.
  bool is_whole(const CommitId& id) const {
    return others_.contains(id) || (has_commit(id) && !above_holes_.contains(id));
  }

  /// Whether the head is whole and reaches all that the evidence names.
  bool bears_out(const Evidence& evidence) const;

  /// The commits that were, or may have been, in the log, missing ones too. Never one that was built for a
  /// gate, unless something shows that the gate took it.
  CommitSet log_by(const Evidence& evidence) const;

  /// The whole ones of `log` that no other whole one of it reaches, in order.
  std::vector<CommitId> whole_tips(const CommitSet& log) const;

 private:
  struct Commit {
    std::vector<CommitId> parents;
    std::optional<EventId> first_event;
    bool for_gate = false;
  };

  /// Each includes `from`.
  CommitSet ancestors(std::vector<CommitId> from) const;
  CommitSet descendants(std::vector<CommitId> from) const;
  std::vector<CommitId> named_by(const Evidence& evidence) const;

  std::unordered_map<CommitId, Commit> commits_;
  std::unordered_multimap<CommitId, CommitId> children_;
  CommitSet others_;
  CommitSet above_holes_;
};

}  // namespace grite
