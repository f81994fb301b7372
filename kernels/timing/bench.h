#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/backend/backend.h"
#include "kernels/timing/estimate.h"

namespace grite::kernels {

class Harness;

struct TimingEffort {
  /// Between the two, rounds go on until each kernel has had this much of the card's time on average.
  std::uint32_t least_rounds = kLeastSamples + 3;
  std::uint32_t most_rounds = 61;
  double microseconds_each = 50'000;
  /// About how much of each kernel's output is checked against the reference.
  std::size_t checked_elements = std::size_t{1} << 21;
};

struct TimingOptions {
  /// A name or an absolute path, in place of the first file's `op:`.
  std::string op;
  /// Absent: the first kernel's first.
  std::optional<Element> dtype;
  /// In the order of the op's dims. Empty: the largest of `large_shapes` at which the first kernel is right.
  std::vector<std::int32_t> sizes;
  std::uint64_t seed = 1;
  TimingEffort effort;
  /// How many kernels compile at once. 0: one a core.
  unsigned threads = 0;
  /// A kernel whose result is wrong, but which does not trap, still gets a time: see `Timing::wrong`.
  bool time_wrong_results = false;
  /// The others are measured against the first, so nothing is timed if it has a fault. If false, its fault is
  /// reported like any other's, and no smaller shape is tried.
  bool first_is_baseline = true;
};

/// What the card was measured to do.
struct Peaks {
  /// Read and written by a copy.
  double bytes_per_second = 0;
  /// In f32, without tensor cores.
  double flops_per_second = 0;
};

struct Timing {
  /// Why it has no time: it did not compile or launch, it trapped, or its result was wrong. Else empty.
  std::string fault;
  /// The first wrong element of its result, if it has one. Without `time_wrong_results`, it is the fault too.
  std::string wrong;
  /// False if it ran as a device function behind an entry, without its launch bounds: see
  /// `compile_as_written`.
  bool as_written = true;
  /// Microseconds in each round, for all of the file's launches.
  std::vector<double> samples;
  Estimate microseconds;
  /// The op's bytes and FLOPs in that time, over the card's peaks.
  double bandwidth_share = 0;
  double arithmetic_share = 0;
};

struct Timetable {
  std::string op;
  std::string device;
  Element dtype = Element::f32;
  /// `B=8, S=1024, H=4096`
  std::string shape;
  /// The least that the op must move, and two for each of its multiply-adds.
  double bytes = 0;
  double flops = 0;
  Peaks peaks;
  /// One for each kernel.
  std::vector<Timing> timings;
};

/// Times kernels on the GPU, by CUDA events: after a warm-up, in turns, each run with a flushed L2 cache.
/// Other users of the same cache wait meanwhile. For one thread.
class Bench {
 public:
  /// Starts to wake the card. Throws Error (environment) if there is none.
  explicit Bench(const Host& host);
  ~Bench();

  /// All of `kernels`, one at least, are taken to compute the first's op. Throws Error: environment, or bad
  /// input if the first is a baseline and has a fault at every shape.
  Timetable measure(std::span<const KernelFile* const> kernels, const TimingOptions& options);

  /// Fills the cache for a later `measure`, which reports a compile error. Any thread may call this one.
  void compile_ahead(const Harness& harness, Element dtype);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace grite::kernels
