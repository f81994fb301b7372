#pragma once

#include <cstdint>

#include "kernels/cpu/worker/scheduler.h"

namespace grite::kernels::cpu {

/// The GPU that this process stands in for. The candidate's hooks and the signal handlers act on it.
struct Device {
  /// Runs all of a job's launches, or ends the process with a fault.
  void run(Memory::Entry entry, const Job& job);

  /// Counts towards the block's budget, which ends an endless loop at the same place each time.
  void step(std::int64_t cost, Site site) {
    last_site = site;
    if ((steps_left -= cost) < 0) report_endless_loop(site);
  }
  [[noreturn]] void report_endless_loop(Site site) const;

  /// False while the module loads, when its constructors may call hooks.
  bool running = false;
  /// The module is a batch, whose kernels get few steps.
  bool screening = false;
  bool tracks_races = false;
  std::int64_t block_budget = 0;
  std::int64_t steps_left = 0;
  /// Of all jobs.
  std::uint64_t blocks_begun = 0;
  bool blocks_remain = false;
  Site last_site = 0;
  /// How often the block has read an atomic or volatile global word since it last changed one.
  std::int64_t polls = 0;

  Memory memory;
  Ordering ordering;
  Races races{ordering};
  Scheduler scheduler{ordering, races};
};

/// It is never destroyed: the process leaves by `_exit`.
extern Device device;

}  // namespace grite::kernels::cpu
