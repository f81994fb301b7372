#include "harness/sim_world/sim_process.h"

#include <algorithm>
#include <cstring>

namespace grite::harness {

SimProcess::SimProcess(Scheduler& scheduler, Duration skew)
    : scheduler_(scheduler), chance_(scheduler.chance().next()), skew_(skew) {}

void SimProcess::sleep(Duration duration) {
  check_alive();
  waiting_ = scheduler_.current();
  scheduler_.sleep(duration);
  waiting_ = 0;
  check_alive();
}

void SimProcess::suspend() {
  check_alive();
  waiting_ = scheduler_.current();
  scheduler_.suspend();
  waiting_ = 0;
  check_alive();
}

void SimProcess::random(std::span<std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const std::uint64_t value = chance_.next();
    const std::size_t count = std::min(bytes.size(), sizeof value);
    std::memcpy(bytes.data(), &value, count);
    bytes = bytes.subspan(count);
  }
}

void SimProcess::crash() {
  dead_ = true;
  scheduler_.wake(waiting_);
}

}  // namespace grite::harness
