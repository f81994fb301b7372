#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "harness/sim/sabotage.h"
#include "harness/sim/weather.h"
#include "harness/sim/witness.h"
#include "harness/sim_world/memory_view.h"

namespace grite::harness::sim {

class Process;

struct Site {
  std::size_t number = 0;
  MemoryDisk disk;
  std::vector<std::string> actors;
  Duration skew{};
  MemoryView view;
  std::vector<std::weak_ptr<Process>> processes;
  /// Set only under Sabotage::unsynced_head.
  std::optional<CommitId> older_head;
};

/// The world of one seed: a remote, its clones, and the faults that strike them between calls.
struct Fleet {
  Fleet(std::uint64_t seed, Sabotage planted, bool tracing)
      : scheduler(seed), journal(scheduler, tracing), witness(journal), sabotage(planted) {
    remote.after_move([this](const RefUpdate& update) { witness.sees_move(update.ref, update.commit); });
  }

  Chance& chance() { return scheduler.chance(); }
  /// Time since the start, and all forward jumps of any clock: no clock measures a longer span than this one.
  Duration fastest_clock() const { return scheduler.now() - Scheduler::kStart + jumped; }

  Site& add_clone(std::size_t actors);
  /// As `cp -r` at this instant: the same keys, notes and log, at another place.
  Site& copy(const Site& original);
  void jump_clock(Site& site);
  /// Kills the clone's processes, and loses its view and what it had not synced.
  void cut_power(Site& site);
  /// Deletes all refs, or puts some or all of them back to where they were at an earlier `remember_refs`.
  void damage_remote();
  void remember_refs();

  Scheduler scheduler;
  Journal journal;
  Witness witness;
  Sabotage sabotage;
  Weather weather;
  CommitTable table;
  MemoryRemote remote;
  std::deque<Site> sites;
  std::vector<Tips> backups;
  Duration jumped{};
};

}  // namespace grite::harness::sim
