#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// A heat is the job in which the worker times several programs on one input, in turns.

namespace grite::kernels::gpu {

/// The first word of its note. The path of the probes follows, and then each entrant's, with a zero byte
/// before each. The job's launches are those of all entrants, in order.
constexpr std::string_view kHeatNote = "heat";

/// What the job's buffers hold. From `first_tensor` on there is one for each HeatTensor: an input's distinct
/// rows, or room for the sampled rows of an output, for one entrant after another.
struct HeatBuffer {
  enum : std::uint8_t {
    plan,          ///< A HeatPlan.
    tensors,       ///< HeatTensors.
    entrants,      ///< HeatEntrants.
    fills,         ///< HeatFills: each entrant's, for all the buffers of its Signature.
    picks,         ///< int32: in round `n`, row `r` of an input is the distinct row `picks[r + n]`.
    sampled_rows,  ///< int32
    times,         ///< Room for a float for each entrant in each round, in microseconds.
    first_tensor,
  };
};

struct HeatPlan {
  /// Between the two, rounds go on until `budget_us` of the entrants' time is spent.
  std::uint32_t least_rounds = 0;
  std::uint32_t most_rounds = 0;
  double budget_us = 0;
  /// The round whose outputs are sampled.
  std::uint32_t checked_round = 0;

  // The worker's answers.
  std::uint32_t rounds = 0;
  double copy_bytes_per_second = 0;
  double flops_per_second = 0;
};

struct HeatTensor {
  std::uint64_t row_bytes = 0;
  /// 1 for an input that all rows share.
  std::uint64_t rows = 0;
  bool is_output = false;
};

struct HeatEntrant {
  std::uint32_t launches = 0;
  std::uint32_t buffers = 0;
};

/// What a buffer is set to before each run. No bytes for an input.
struct HeatFill {
  std::uint64_t bytes = 0;
  std::uint8_t value = 0;
};

/// Of each thread of the probe `grite_multiply`.
constexpr int kProbeMultiplyAdds = 32768;

}  // namespace grite::kernels::gpu
