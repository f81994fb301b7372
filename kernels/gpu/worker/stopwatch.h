#pragma once

#include <functional>

#include "kernels/gpu/worker/driver.h"

namespace grite::kernels::gpu {

/// Times work on the card between two events, with nothing of use in the L2 cache.
class Stopwatch {
 public:
  explicit Stopwatch(const Driver& driver);
  /// Not a destructor, since after a fault the driver takes no call.
  void release() const;

  /// In microseconds. `start` only queues the work.
  float time(const std::function<void()>& start) const;

  /// Bytes read and written by the quicker of the driver's copy and a plain kernel's.
  double copy_bytes_per_second(Module probes) const;
  /// Of f32 multiply-adds, which count as two.
  double flops_per_second(Module probes) const;

 private:
  double median_seconds(const std::function<void()>& start) const;

  const Driver& driver_;
  std::size_t flush_bytes_;
  DeviceAddress flush_;
  Event begin_;
  Event end_;
};

}  // namespace grite::kernels::gpu
