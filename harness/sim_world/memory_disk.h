#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "grite/log/store.h"
#include "harness/sim_world/commit_table.h"
#include "harness/sim_world/scheduler.h"

namespace grite::harness {

/// What a clone's store holds. Its processes share it, each through a MemoryStore. A copy is a copied clone:
/// the same commits, keys and notes, with no lock held.
class MemoryDisk {
 public:
  explicit MemoryDisk(CommitTable& table) : table_(&table) {}

  /// Each note that was last set as `cached` stays, or becomes an older text, empty or cut short. Crash the
  /// disk's processes first.
  void cut_power(Chance& chance);
  /// What a power cut would do to a head that was not synced.
  void lose_head(const CommitId& older) { head_ = older; }

  CommitTable& table() const { return *table_; }
  std::optional<CommitId> head() const { return head_; }
  const Tips& fetched() const { return fetched_; }
  std::string note(std::string_view name) const;
  /// Nothing if the commit is not on this disk.
  std::optional<CommitTable::Index> find(const CommitId& id) const;

  /// What a fetch does: `tips` become `fetched`, and all that they reach is here.
  void receive(Tips tips);

 private:
  friend class MemoryStore;

  struct Note {
    std::string text;
    /// If the text is not synced: an earlier one, which a power cut may bring back.
    std::optional<std::string> older;
  };

  struct LockState {
    LockState() = default;
    LockState(const LockState& /*original*/) {}
    LockState& operator=(const LockState&) = delete;

    bool held = false;
    std::vector<Scheduler::FiberId> waiters;
  };

  void add_with_ancestors(CommitTable::Index commit);

  CommitTable* table_;
  /// By index. With a commit, all its ancestors are here.
  std::vector<bool> present_;
  std::optional<CommitId> head_;
  Tips fetched_;
  std::map<std::string, Note, std::less<>> notes_;
  std::array<LockState, 2> locks_;
};

}  // namespace grite::harness
