#include "kernels/cpu/worker/collectives.h"

#include <algorithm>
#include <bit>

namespace grite::kernels::cpu {
namespace {

/// As PTX defines shfl.sync.
unsigned source_lane(const Collective& part, unsigned lane) {
  const unsigned within = (part.width - 1) % kWarpSize;
  const unsigned first = lane & ~within;
  const unsigned last = first | within;
  const unsigned operand = part.operand % kWarpSize;
  switch (part.op) {
    case WarpOp::shuffle_up:
      return lane >= first + operand ? lane - operand : lane;
    case WarpOp::shuffle_down:
      return lane + operand <= last ? lane + operand : lane;
    case WarpOp::shuffle_xor:
      return (lane ^ operand) <= last ? lane ^ operand : lane;
    default:
      return first | (operand & within);
  }
}

std::int64_t fold(WarpOp op, std::int64_t a, std::int64_t b) {
  switch (op) {
    case WarpOp::sum:
      return a + b;
    case WarpOp::least:
      return std::min(a, b);
    case WarpOp::most:
      return std::max(a, b);
    case WarpOp::bit_and:
      return a & b;
    case WarpOp::bit_or:
      return a | b;
    default:
      return a ^ b;
  }
}

}  // namespace

void complete(std::array<Collective, kWarpSize>& parts, Lanes lanes) {
  const Collective& first = parts[std::countr_zero(lanes)];
  const auto holding = [&](std::uint64_t value) {
    Lanes found = 0;
    each_lane(lanes, [&](unsigned lane) { found |= parts[lane].value == value ? 1U << lane : 0; });
    return found;
  };
  if (first.op == WarpOp::sync) return;
  if (first.op <= WarpOp::shuffle_xor) {
    each_lane(lanes, [&](unsigned lane) {
      const unsigned source = source_lane(parts[lane], lane);
      parts[lane].result = (lanes >> source & 1) != 0 ? parts[source].value : 0;
    });
  } else if (first.op == WarpOp::match) {
    each_lane(lanes, [&](unsigned lane) { parts[lane].result = holding(parts[lane].value); });
  } else {
    std::int64_t result = first.op == WarpOp::ballot ? lanes & ~holding(0) : first.value;
    if (first.op != WarpOp::ballot)
      each_lane(lanes & (lanes - 1),
                [&](unsigned lane) { result = fold(first.op, result, parts[lane].value); });
    each_lane(lanes, [&](unsigned lane) { parts[lane].result = result; });
  }
}

}  // namespace grite::kernels::cpu
