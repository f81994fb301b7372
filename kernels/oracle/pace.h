#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "kernels/oracle/harness.h"

namespace grite::kernels {

/// Keeps the largest cases within reach of a kernel that does far more work than its op, such as one in which
/// every thread sums its whole row. Any thread may call.
class Pace {
 public:
  explicit Pace(const Harness& harness) : harness_(harness) {}

  void record(const Case& test, std::chrono::duration<double> took);

  /// Nothing, unless `test` would take seconds even at the best pace so far. Then the same with fewer rows:
  /// its longest dim stays.
  std::optional<Case> lighter(const Case& test) const;

 private:
  const Harness& harness_;
  mutable std::mutex mutex_;
  /// Seconds for each unit of Harness::naive_work. The best is the one that a busy machine changes least.
  std::optional<double> best_;
};

}  // namespace grite::kernels
