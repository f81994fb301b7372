#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernels/ops/op.h"

namespace grite::kernels {

struct Difference {
  enum class Kind : std::uint8_t {
    /// Every output is the same, bit for bit.
    none,
    /// No element is further from the original's than 4 units in the last place, plus 4 times the largest
    /// error that the original makes in that row.
    rounding,
    /// Anything more, or a trap, or a changed input.
    behaviour,
  };
  Kind kind = Kind::none;
  /// The first case that showed it, and what it showed.
  std::string evidence;
};

/// Tells whether a kernel acts as a correct one does, by running both. It uses none of the oracle's shapes,
/// values or bounds, so it can judge the oracle. Its sizes reach twice the op's limits.
class Baseline {
 public:
  /// Runs `original`, which must have no scratch and only `scalar_t` tensors, on `count` cases of each of its
  /// dtypes. Throws Error if it traps.
  Baseline(Backend& backend, const Host& host, const KernelFile& original, std::size_t count);
  ~Baseline();

  /// On the cases of the dtypes of `other`, which has the original's launches. Any thread may call.
  Difference compare(const KernelFile& other) const;

 private:
  struct Probe;

  Backend& backend_;
  std::shared_ptr<const Op> op_;
  Signature signature_;
  std::vector<Probe> probes_;
};

}  // namespace grite::kernels
