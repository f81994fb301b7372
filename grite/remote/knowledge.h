#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grite/base/time.h"
#include "grite/log/store.h"
#include "grite/remote/transport.h"

// What a clone remembers of its remote, in the store's notes. Anyone may read; a writer holds the remote
// lock.

namespace grite {

/// Losing it is safe: a push that expects the wrong tip is refused, and a fetch follows.
struct RemoteTips {
  /// Where each ref was last seen. The log reaches every one of these commits.
  Tips tips;
  /// For each ref that was deleted, rewound or replaced, a commit that it must come to reach again.
  Tips owed;
  std::optional<Timestamp> fetched_at;
  /// When a fetch last brought a fresh claim of another clone.
  std::optional<Timestamp> rival_seen_at;
  /// When, at the pace that the last fetch found, so many gates will have moved that a claim should fetch
  /// first.
  std::optional<Timestamp> stale_at;

  static RemoteTips load(Store& store);
  void save(Store& store) const;

  std::optional<CommitId> tip(const std::string& ref) const;
  std::vector<CommitId> commits() const;
};

/// A commit that was built for a gate, and whose outcome nobody has been told.
struct Pending {
  RefUpdate update;
  /// Hashes of the subjects of its events.
  std::vector<TaskId> subjects;
  /// It came with a copy of the clone. The original may have heard the outcome, and told its caller.
  bool inherited = false;
};

std::vector<Pending> load_pending(Store& store);
/// Durable on return.
void save_pending(Store& store, const std::vector<Pending>& pending);

/// A gate that must move, because of an event that passed none: a holder whose claim was released by force
/// would otherwise find its gate where it left it, and never fetch the news. A writer holds the store lock.
struct Nudge {
  std::string gate;
  EventId cause;

  bool operator==(const Nudge&) const = default;
};

std::vector<Nudge> load_nudges(Store& store);
/// Durable on return.
void save_nudges(Store& store, const std::vector<Nudge>& nudges);

/// Whether claims go through the remote. A clone joins under the store lock, and stays joined.
bool has_joined(Store& store);
void join(Store& store);

}  // namespace grite
