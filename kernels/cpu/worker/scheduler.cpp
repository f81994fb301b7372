#include "kernels/cpu/worker/scheduler.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <memory>

namespace grite::kernels::cpu {
namespace {

namespace context = boost::context;

/// Stacks last as long as the process.
struct KeepStack {
  void deallocate(context::stack_context&) const {}
};

}  // namespace

void Scheduler::start_fiber(unsigned rank) {
  // Stacks whose tops differ by whole pages would all compete for the same lines of the cache.
  const std::size_t size = kStackBytes - std::size_t{rank} % 61 * 64;
  auto* bottom = reinterpret_cast<std::byte*>(threads_[rank].stack);  // NOLINT(*-int-to-ptr)
  if (bottom == nullptr) bottom = GuardedPages(kStackBytes).resize(kStackBytes);
  context::stack_context stack;
  stack.size = size;
  stack.sp = bottom + size;
  threads_[rank].stack = reinterpret_cast<std::uintptr_t>(bottom);
  threads_[rank].fiber =
      context::fiber(std::allocator_arg, context::preallocated(stack.sp, size, stack), KeepStack{},
                     [this, rank](context::fiber&& previous) -> context::fiber {
                       *left_ = std::move(previous);
                       while (true) {
                         threads_[rank].busy = true;
                         entry_(launch_);
                         races_.settle();
                         threads_[rank].busy = false;
                         warps_[rank / kWarpSize].live &= ~(1U << rank % kWarpSize);
                         pass_on(threads_[rank].fiber);
                       }
                     });
}

inline void Scheduler::pass_on(context::fiber& own) {
  context::fiber* next = &home_;
  if (batch_ != 0) {
    running_ = running_ / kWarpSize * kWarpSize + std::countr_zero(batch_);
    batch_ &= batch_ - 1;
    Thread& thread = threads_[running_];
    threadIdx = thread.index;
    stack_ = thread.stack;
    next = &thread.fiber;
  }
  left_ = &own;
  context::fiber previous = std::move(*next).resume();
  *left_ = std::move(previous);
}

void Scheduler::begin_launch(Memory::Entry entry, int launch, bool backwards) {
#if defined(__x86_64__)
  // A switch loads this register, which is slow if it changes. With its sticky flags all set, it never does.
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x3f);
#endif
  entry_ = entry;
  launch_ = launch;
  backwards_ = backwards;
  thread_count_ = blockDim[0] * blockDim[1] * blockDim[2];
  if (thread_count_ > threads_.size()) judge().fail("a block may have 1,024 threads");
  warps_ = std::span(all_warps_).first((thread_count_ + kWarpSize - 1) / kWarpSize);
  for (unsigned rank = 0; rank < thread_count_; ++rank) {
    if (!threads_[rank].fiber) start_fiber(rank);
    threads_[rank].index = index_at(rank, blockDim);
  }
}

void Scheduler::run_block() {
  const auto count = static_cast<unsigned>(warps_.size());
  for (unsigned i = 0; i < count; ++i) {
    const unsigned lanes = std::min(thread_count_ - i * kWarpSize, kWarpSize);
    warps_[i].live = warps_[i].ready = ~Lanes{0} >> (kWarpSize - lanes);
  }
  while (true) {
    for (unsigned i = 0; i < count; ++i) run_warp(backwards_ ? count - 1 - i : i);
    if (std::ranges::any_of(warps_, &Warp::ready)) continue;
    if (std::ranges::none_of(warps_, &Warp::live)) return;
    release_barrier();
  }
}

void Scheduler::abandon() {
  // A fiber's destructor would unwind it, so a new one takes its place without that.
  for (Thread& thread : threads_) {
    if (std::exchange(thread.busy, false)) std::construct_at(&thread.fiber);
  }
  std::construct_at(&home_);
  for (Warp& warp : warps_) warp = {};
  batch_ = 0;
  votes_ = 0;
  races_.abandon();
}

void Scheduler::run_warp(unsigned index) {
  // Lanes that spin on a volatile word would otherwise keep the thread that sets it from running.
  constexpr int kMostRounds = 256;
  Warp& warp = warps_[index];
  for (int round = 0; round < kMostRounds;) {
    if (warp.ready != 0) {
      batch_ = std::exchange(warp.ready, 0);
      running_ = index * kWarpSize;
      pass_on(home_);
    }
    if (complete_collectives(index)) continue;
    if (warp.converging == 0) break;
    release_earliest(index);
    ++round;
  }
  while (warp.converging != 0) release_earliest(index);
  warp.ready |= std::exchange(warp.yielded, 0);
}

bool Scheduler::complete_collectives(unsigned index) {
  Warp& warp = warps_[index];
  for (Lanes unseen = warp.at_collective; unseen != 0;) {
    const Collective& first = warp.parts[std::countr_zero(unseen)];
    const Lanes wanted = first.mask & warp.live;
    Lanes here = 0;
    each_lane(wanted & warp.at_collective, [&](unsigned lane) {
      const Collective& part = warp.parts[lane];
      if (part.op == first.op && (part.mask & warp.live) == wanted) here |= 1U << lane;
    });
    unseen &= ~here;
    if (here != wanted) continue;
    complete(warp.parts, here);
    ordering_.warp_sync(index, here, here == warp.live);
    warp.at_collective &= ~here;
    warp.ready |= here;
  }
  return warp.ready != 0;
}

void Scheduler::release_earliest(unsigned index) {
  Warp& warp = warps_[index];
  Site earliest = ~Site{0};
  Lanes there = 0;
  each_lane(warp.converging, [&](unsigned lane) {
    const Site site = threads_[index * kWarpSize + lane].site;
    if (site < earliest) there = 0;
    earliest = std::min(earliest, site);
    if (site == earliest) there |= 1U << lane;
  });
  each_lane(there, [&](unsigned lane) { warp.parts[lane].result = there; });
  warp.converging &= ~there;
  warp.ready |= there;
}

void Scheduler::release_barrier() {
  std::optional<unsigned> first;
  for (unsigned index = 0; index < warps_.size(); ++index) {
    Warp& warp = warps_[index];
    const unsigned base = index * kWarpSize;
    if (warp.at_collective != 0) {
      const unsigned lane = std::countr_zero(warp.at_collective);
      Lanes absent = 0;
      each_lane(warp.parts[lane].mask & warp.live, [&](unsigned other) {
        const bool agrees =
            warp.parts[other].op == warp.parts[lane].op && warp.parts[other].mask == warp.parts[lane].mask;
        if (!agrees || (warp.at_barrier >> other & 1) != 0) absent |= 1U << other;
      });
      report_deadlock(base + lane, fmt::format("a warp operation with mask {:#x}", warp.parts[lane].mask),
                      base + std::countr_zero(absent));
    }
    each_lane(warp.at_barrier, [&](unsigned lane) {
      if (!first) first = base + lane;
      if (threads_[base + lane].line != threads_[*first].line)
        report_deadlock(*first, "a barrier", base + lane);
    });
    warp.ready = std::exchange(warp.at_barrier, 0);
  }
  last_votes_ = std::exchange(votes_, 0);
  ordering_.barrier();
}

void Scheduler::report_deadlock(unsigned waiter, std::string_view at, unsigned other) {
  threadIdx = threads_[waiter].index;
  blame_thread(Fault::hang, fmt::format("waits at {}", at), threads_[waiter].site,
               fmt::format(" for thread {}, which waits at something else{}",
                           format_index(threads_[other].index, blockDim), on_line(threads_[other].site)));
}

void Scheduler::wait_in(Lanes Warp::*set, Site site) {
  races_.settle();
  threads_[running_].site = site;
  warps_[running_ / kWarpSize].*set |= 1U << running_ % kWarpSize;
  pass_on(threads_[running_].fiber);
}

int Scheduler::barrier(bool vote, int line, Site site) {
  votes_ += vote ? 1 : 0;
  threads_[running_].line = line;
  wait_in(&Warp::at_barrier, site);
  return last_votes_;
}

std::uint64_t Scheduler::collective(const Collective& part, Site site) {
  Collective& own = warps_[running_ / kWarpSize].parts[running_ % kWarpSize];
  own = part;
  // `(1u << 32) - 1` is every lane on a GPU, and none here.
  own.mask = part.mask == 0 ? ~Lanes{0} : part.mask | 1U << running_ % kWarpSize;
  wait_in(&Warp::at_collective, site);
  return own.result;
}

Lanes Scheduler::converge(Site site) {
  wait_in(&Warp::converging, site);
  return static_cast<Lanes>(warps_[running_ / kWarpSize].parts[running_ % kWarpSize].result);
}

void Scheduler::yield() {
  wait_in(&Warp::yielded, 0);
}

}  // namespace grite::kernels::cpu
