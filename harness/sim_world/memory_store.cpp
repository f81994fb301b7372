#include "harness/sim_world/memory_store.h"

#include <stdexcept>
#include <utility>

#include "grite/base/error.h"

namespace grite::harness {

class MemoryStore::HeldLock final : public Lock {
 public:
  HeldLock(MemoryDisk::LockState& state, bool& holds, Scheduler& scheduler)
      : state_(state), holds_(holds), scheduler_(scheduler) {
    state_.held = holds_ = true;
  }
  HeldLock(const HeldLock&) = delete;
  HeldLock& operator=(const HeldLock&) = delete;

  /// All who wait try again, in seeded order: `flock` promises no fairness either.
  ~HeldLock() override {
    state_.held = holds_ = false;
    for (const Scheduler::FiberId waiter : std::exchange(state_.waiters, {})) scheduler_.wake(waiter);
  }

 private:
  MemoryDisk::LockState& state_;
  bool& holds_;
  Scheduler& scheduler_;
};

std::unique_ptr<Lock> MemoryStore::lock(LockName name) {
  process_.check_alive();
  if (holds(name) || holds(LockName::store)) throw std::logic_error("a lock is taken twice or out of order");
  Scheduler& scheduler = process_.scheduler();
  MemoryDisk::LockState& state = disk_.locks_.at(static_cast<std::size_t>(name));
  if (scheduler.current() != 0) process_.sleep({});
  while (state.held) {
    state.waiters.push_back(scheduler.current());
    try {
      process_.suspend();
    } catch (const Crashed&) {
      // The fiber may go on as another process, whose sleep this lock must not end.
      std::erase(state.waiters, scheduler.current());
      throw;
    }
  }
  return std::make_unique<HeldLock>(state, holds_.at(static_cast<std::size_t>(name)), scheduler);
}

void MemoryStore::check_locked() const {
  process_.check_alive();
  if (!holds(LockName::store)) throw std::logic_error("the store is used without its lock");
}

void MemoryStore::announce(Write write) {
  check_locked();
  if (before_write_) before_write_(write, {});
  process_.check_alive();
}

CommitTable::Index MemoryStore::index_of(const CommitId& commit) const {
  if (const auto index = disk_.find(commit)) return *index;
  throw Error(Exit::environment, "the store is damaged: commit " + commit.hex() + " is missing");
}

std::vector<CommitTable::Index> MemoryStore::indexes_of(std::span<const CommitId> commits) const {
  std::vector<CommitTable::Index> indexes;
  indexes.reserve(commits.size());
  for (const CommitId& commit : commits) indexes.push_back(index_of(commit));
  return indexes;
}

std::optional<CommitId> MemoryStore::head() {
  process_.check_alive();
  return disk_.head();
}

void MemoryStore::set_head(const CommitId& commit) {
  announce(Write::head);
  disk_.head_ = commit;
}

CommitId MemoryStore::write_commit(std::span<const CommitId> parents, std::string_view message) {
  announce(Write::commit);
  const CommitTable::Index index = disk_.table().intern(indexes_of(parents), message);
  disk_.add_with_ancestors(index);
  return disk_.table()[index].id;
}

std::string MemoryStore::message(const CommitId& commit) {
  check_locked();
  return disk_.table()[index_of(commit)].message;
}

bool MemoryStore::is_commit(const CommitId& id) {
  check_locked();
  return disk_.find(id).has_value();
}

bool MemoryStore::reaches(const CommitId& from, const CommitId& to) {
  check_locked();
  const auto start = disk_.find(from);
  const auto goal = disk_.find(to);
  return start && goal && disk_.table().reaches(*start, *goal);
}

std::vector<CommitId> MemoryStore::independent(std::span<const CommitId> commits) {
  check_locked();
  std::vector<CommitId> tips;
  for (const auto index : disk_.table().independent(indexes_of(commits)))
    tips.push_back(disk_.table()[index].id);
  return tips;
}

void MemoryStore::walk(const CommitId& tip, std::span<const CommitId> known, const CommitVisitor& visit) {
  check_locked();
  std::vector<CommitTable::Index> ends;
  for (const CommitId& commit : known) {
    if (const auto index = disk_.find(commit)) ends.push_back(*index);
  }
  CommitTable& table = disk_.table();
  for (const auto index : table.since(std::array{index_of(tip)}, ends))
    visit(table[index].id, table[index].message);
}

Tips MemoryStore::fetched() {
  check_locked();
  return disk_.fetched();
}

std::string MemoryStore::note(std::string_view name) {
  process_.check_alive();
  return disk_.note(name);
}

void MemoryStore::set_note(std::string_view name, std::string_view text, Durability durability) {
  process_.check_alive();
  if (before_write_) before_write_(Write::note, name);
  Chance& chance = process_.scheduler().chance();
  if (process_.dead()) {
    const auto emptied = disk_.notes_.find(name);
    if (emptied != disk_.notes_.end() && emptied->second.text.empty() && !text.empty() && chance.happens(0.5))
      emptied->second.text = text.substr(0, chance.below(text.size()));
    throw Crashed{};
  }
  MemoryDisk::Note& note = disk_.notes_[std::string(name)];
  if (durability == Durability::synced) {
    note.older.reset();
  } else if (!note.older || chance.happens(0.5)) {
    note.older = std::move(note.text);
  }
  note.text = text;
}

}  // namespace grite::harness
