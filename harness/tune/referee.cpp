#include "harness/tune/referee.h"

#include <fmt/format.h>

#include <array>

namespace grite::harness {
namespace {

kernels::Estimate speedup_of(const kernels::Timetable& measured, std::size_t index) {
  return kernels::estimate_speedup(measured.timings[0].samples, measured.timings[index].samples);
}

}  // namespace

Contest read_contest(const kernels::Timetable& measured, std::size_t index, double least_speedup) {
  const kernels::Timing& before = measured.timings.at(0);
  const kernels::Timing& after = measured.timings.at(index);
  const std::string place =
      fmt::format("{}, {}, {}", name_of(measured.dtype), measured.shape, measured.device);
  Contest result{.incumbent_us = before.microseconds.median, .candidate_us = after.microseconds.median};
  const bool by_bandwidth = before.bandwidth_share >= before.arithmetic_share;
  result.limit = by_bandwidth ? "bandwidth" : "arithmetic";
  result.incumbent_share = by_bandwidth ? before.bandwidth_share : before.arithmetic_share;
  result.candidate_share = by_bandwidth ? after.bandwidth_share : after.arithmetic_share;
  if (!after.fault.empty()) {
    result.summary = fmt::format("the candidate fails at the timed shape ({}): {}", place,
                                 after.fault.substr(0, after.fault.find('\n')));
    return result;
  }
  const kernels::Estimate speedup = speedup_of(measured, index);
  result.won = speedup.low > 1 && speedup.median >= least_speedup;
  const std::string peak = by_bandwidth
                               ? fmt::format("{:.0f} GB/s of a copy", measured.peaks.bytes_per_second / 1e9)
                               : fmt::format("{:.1f} TFLOP/s of f32", measured.peaks.flops_per_second / 1e12);
  result.summary = fmt::format(
      "{:.1f} to {:.1f} µs, speed-up {:.3f} (99%: {:.3f} to {:.3f}); {:.1f}% to {:.1f}% of the measured {} "
      "({})",
      result.incumbent_us, result.candidate_us, speedup.median, speedup.low, speedup.high,
      100 * result.incumbent_share, 100 * result.candidate_share, peak, place);
  return result;
}

Contest hold_contest(kernels::Bench& bench, const kernels::KernelFile& incumbent,
                     const kernels::KernelFile& candidate, const kernels::VerifyOptions& options,
                     double least_speedup) {
  const auto measure = [&](kernels::Element dtype) {
    if (options.is_stopped()) throw kernels::Stopped();
    return bench.measure(
        std::array{&incumbent, &candidate},
        {.op = options.op, .dtype = dtype, .seed = options.seed, .threads = options.threads});
  };
  Contest result = read_contest(measure(incumbent.dtypes.at(0)), 1, least_speedup);
  // A search that asks for more of a gain also allows less of a loss, so that its winners win again.
  const double most_slowdown = kLeastSpeedup * kLeastSpeedup / least_speedup;
  for (std::size_t i = 1; i < incumbent.dtypes.size() && result.won; ++i) {
    const kernels::Timetable other = measure(incumbent.dtypes[i]);
    if (other.timings[1].fault.empty() && speedup_of(other, 1).high * most_slowdown >= 1) continue;
    result.won = false;
    result.summary +=
        fmt::format("; but it loses in {}: {}", name_of(other.dtype), read_contest(other, 1).summary);
  }
  return result;
}

Contest contest(const kernels::KernelFile& incumbent, const kernels::KernelFile& candidate,
                kernels::Oracle& oracle, const kernels::VerifyOptions& options) {
  kernels::Bench bench(oracle.host());
  return hold_contest(bench, incumbent, candidate, options);
}

}  // namespace grite::harness
