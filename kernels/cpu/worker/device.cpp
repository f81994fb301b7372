#include "kernels/cpu/worker/device.h"

#include <algorithm>

namespace grite::kernels::cpu {

Device device;

namespace {

/// Ample for a tile of any fixed size, and for a block in which each thread does the whole of the work.
std::int64_t budget_of(const Job& job, const Index& block) {
  if (device.screening)
    return static_cast<std::int64_t>(std::min(400e3 + 32 * static_cast<double>(job.work), 1e15));
  constexpr double kAnyBlock = 20e6;
  const double threads = 1.0 * block[0] * block[1] * block[2];
  return static_cast<std::int64_t>(
      std::min(kAnyBlock + (64 + 4 * threads) * static_cast<double>(job.work), 1e15));
}

}  // namespace

void Device::run(Memory::Entry entry, const Job& job) {
  if (ordering.now() > Time{1} << 30) {
    ordering = {};
    memory.forget_histories();
  }
  memory.begin_job(job);
  tracks_races = job.track_races;
  // A NaN, or a huge number in each float type, which fmaxf does not swallow.
  const std::byte poison{static_cast<unsigned char>((job.seed & 2) == 0 ? 0xff : 0x7b)};
  for (std::size_t launch = 0; launch < job.launches.size(); ++launch) {
    const Geometry& geometry = job.launches[launch];
    gridDim = geometry.grid;
    blockDim = geometry.block;
    block_budget = budget_of(job, blockDim);
    memory.begin_launch(geometry.shared_bytes);
    ordering.begin_launch();
    scheduler.begin_launch(entry, static_cast<int>(launch), (job.seed & 1) != 0);
    const std::uint64_t blocks = std::uint64_t{gridDim[0]} * gridDim[1] * gridDim[2];
    running = true;
    for (std::uint64_t block = 0; block < blocks; ++block) {
      blockIdx = index_at(block, gridDim);
      ++blocks_begun;
      blocks_remain = block + 1 < blocks;
      steps_left = block_budget;
      polls = 0;
      memory.poison_shared(poison);
      ordering.begin_block();
      scheduler.run_block();
    }
    running = false;
  }
  memory.end_job(job);
}

void Device::report_endless_loop(Site site) const {
  constexpr std::int64_t kPollsOfAWait = 100'000;
  if (!screening && blocks_remain && polls > kPollsOfAWait) need_gpu("blocks that wait for later blocks");
  blame_thread(Fault::hang, "is in a loop that does not end", site);
}

}  // namespace grite::kernels::cpu
