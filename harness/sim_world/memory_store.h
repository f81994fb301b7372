#pragma once

#include <functional>

#include "grite/log/store.h"
#include "harness/sim_world/memory_disk.h"
#include "harness/sim_world/sim_process.h"

namespace grite::harness {

/// One process's way to a disk. Others may run whenever it takes a lock. A call that lacks the lock that
/// Store demands, or takes the locks in the wrong order, throws std::logic_error.
class MemoryStore final : public Store {
 public:
  enum class Write : std::uint8_t { commit, head, note };
  /// `note` is empty unless a note is written.
  using WriteHook = std::function<void(Write write, std::string_view note)>;

  MemoryStore(MemoryDisk& disk, SimProcess& process) : disk_(disk), process_(process) {}

  /// `hook` runs before each write. If it crashes the process, the write does not happen, except that an
  /// empty note may be left with the start of its text, as Store allows. It must not wait: a transaction of
  /// the view may be open.
  void before_write(WriteHook hook) { before_write_ = std::move(hook); }

  MemoryDisk& disk() { return disk_; }
  SimProcess& process() { return process_; }
  bool holds(LockName name) const { return holds_.at(static_cast<std::size_t>(name)); }

  std::unique_ptr<Lock> lock(LockName name) override;
  std::optional<CommitId> head() override;
  void set_head(const CommitId& commit) override;
  CommitId write_commit(std::span<const CommitId> parents, std::string_view message) override;
  std::string message(const CommitId& commit) override;
  bool is_commit(const CommitId& id) override;
  bool reaches(const CommitId& from, const CommitId& to) override;
  std::vector<CommitId> independent(std::span<const CommitId> commits) override;
  void walk(const CommitId& tip, std::span<const CommitId> known, const CommitVisitor& visit) override;
  Tips fetched() override;
  std::string note(std::string_view name) override;
  void set_note(std::string_view name, std::string_view text, Durability durability) override;

 private:
  class HeldLock;

  void check_locked() const;
  void announce(Write write);
  CommitTable::Index index_of(const CommitId& commit) const;
  std::vector<CommitTable::Index> indexes_of(std::span<const CommitId> commits) const;

  MemoryDisk& disk_;
  SimProcess& process_;
  WriteHook before_write_;
  std::array<bool, 2> holds_{};
};

}  // namespace grite::harness
