#include "kernels/gpu/worker/stopwatch.h"

#include <algorithm>
#include <array>

#include "kernels/gpu/heat_protocol.h"

namespace grite::kernels::gpu {
namespace {

constexpr std::uint32_t kProbeThreads = 256;
constexpr std::uint8_t kProbeByte = 0x5a;

}  // namespace

Stopwatch::Stopwatch(const Driver& driver)
    : driver_(driver),
      flush_bytes_(std::max(4 * driver.l2_bytes(), std::size_t{64} << 20)),
      flush_(driver.allocate(flush_bytes_)),
      begin_(driver.create_event()),
      end_(driver.create_event()) {}

void Stopwatch::release() const {
  driver_.release(flush_);
  driver_.destroy(begin_);
  driver_.destroy(end_);
}

float Stopwatch::time(const std::function<void()>& start) const {
  // Flushing by a write leaves the work as many lines to write back as it can leave behind itself. It also
  // keeps the card busy while the work is queued, so that the host's delay is not timed.
  driver_.fill(flush_, kProbeByte, flush_bytes_);
  driver_.record(begin_);
  start();
  driver_.record(end_);
  return driver_.microseconds(begin_, end_);
}

double Stopwatch::median_seconds(const std::function<void()>& start) const {
  std::array<float, 11> times{};
  for (float& each : times) each = time(start);
  std::ranges::sort(times);
  return times[times.size() / 2] * 1e-6;
}

double Stopwatch::copy_bytes_per_second(Module probes) const {
  constexpr std::size_t kBytes = std::size_t{256} << 20;
  constexpr std::uint32_t kBytesPerThread = 16;
  DeviceAddress from = driver_.allocate(2 * kBytes);
  DeviceAddress to = from + kBytes;
  driver_.fill(from, kProbeByte, kBytes);
  Function copy = driver_.find(probes, "grite_copy");
  const Geometry geometry{{kBytes / kBytesPerThread / kProbeThreads, 1, 1}, {kProbeThreads, 1, 1}};
  std::array<void*, 2> arguments{&to, &from};
  const double seconds = std::min(median_seconds([&] { driver_.start_copy(to, from, kBytes); }),
                                  median_seconds([&] { driver_.start(copy, geometry, arguments.data()); }));
  driver_.release(from);
  return 2.0 * kBytes / seconds;
}

double Stopwatch::flops_per_second(Module probes) const {
  constexpr std::uint32_t kBlocksPerMultiprocessor = 24;
  const std::uint32_t blocks = kBlocksPerMultiprocessor * driver_.multiprocessors();
  Function multiply = driver_.find(probes, "grite_multiply");
  DeviceAddress to = flush_;
  void* argument = &to;
  const double seconds = median_seconds([&] {
    driver_.start(multiply, {{blocks, 1, 1}, {kProbeThreads, 1, 1}}, &argument);
  });
  return 2.0 * kProbeMultiplyAdds * blocks * kProbeThreads / seconds;
}

}  // namespace grite::kernels::gpu
