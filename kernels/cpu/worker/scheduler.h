#pragma once

#include <array>
#include <boost/context/fiber.hpp>
#include <span>

#include "kernels/cpu/worker/collectives.h"
#include "kernels/cpu/worker/memory.h"
#include "kernels/cpu/worker/races.h"

namespace grite::kernels::cpu {

/// Runs the threads of a block, each on a fiber that is kept for the next block. A thread runs until it must
/// wait, and a warp until all its lanes must. Threads that can never go on end the process.
class Scheduler {
 public:
  /// CUDA allows a thread 512 KiB of locals.
  static constexpr std::size_t kStackBytes = std::size_t{640} << 10;

  Scheduler(Ordering& ordering, Races& races) : ordering_(ordering), races_(races) {}

  /// For blocks of `blockDim`. `backwards`: the last warp goes first.
  void begin_launch(Memory::Entry entry, int launch, bool backwards);
  void run_block();
  /// After a jump out of `run_block`: forgets the fibers that were under way, and keeps their stacks.
  void abandon();

  // The rest is for the running thread.

  unsigned thread() const { return running_; }
  /// `below`: also that far under it.
  bool on_stack(std::uintptr_t address, std::size_t below = 0) const {
    return address - (stack_ - below) < kStackBytes + below;
  }

  /// Returns how many threads voted.
  int barrier(bool vote, int line, Site site);
  std::uint64_t collective(const Collective& part, Site site);
  /// Lets the lanes that are at earlier code catch up, as a warp does. Returns those that are here.
  Lanes converge(Site site);
  /// Lets every other thread run.
  void yield();

 private:
  struct Thread {
    boost::context::fiber fiber;
    std::uintptr_t stack = 0;
    Index index{};
    /// Where it waits.
    Site site = 0;
    int line = 0;
    /// It is within the kernel.
    bool busy = false;
  };
  /// Each live lane is running or in one of the other sets.
  struct Warp {
    Lanes live, ready, at_barrier, at_collective, converging, yielded;
    std::array<Collective, kWarpSize> parts;
  };

  void start_fiber(unsigned rank);
  /// Switches to the batch's next lane, or home after the last. `own` keeps the caller meanwhile.
  void pass_on(boost::context::fiber& own);
  void run_warp(unsigned index);
  bool complete_collectives(unsigned index);
  void release_earliest(unsigned index);
  void release_barrier();
  /// Joins `set` of the running thread's warp, and returns when it is run again.
  void wait_in(Lanes Warp::*set, Site site);
  [[noreturn]] void report_deadlock(unsigned waiter, std::string_view at, unsigned other);

  Ordering& ordering_;
  Races& races_;
  Memory::Entry entry_ = nullptr;
  int launch_ = 0;
  bool backwards_ = false;
  unsigned thread_count_ = 0;
  unsigned running_ = 0;
  std::uintptr_t stack_ = 0;
  int votes_ = 0;
  int last_votes_ = 0;
  /// The lanes of the running warp that have yet to take their turn.
  Lanes batch_ = 0;
  boost::context::fiber home_;
  /// Where the fiber that has just been left belongs.
  boost::context::fiber* left_ = nullptr;
  std::span<Warp> warps_;
  std::array<Warp, kMostWarps> all_warps_{};
  std::array<Thread, std::size_t{kMostWarps} * kWarpSize> threads_;
};

}  // namespace grite::kernels::cpu
