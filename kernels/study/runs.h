#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "grite/base/error.h"
#include "kernels/ops/strategies.h"
#include "kernels/oracle/verify.h"
#include "kernels/study/measure.h"

// Runs the cases of a study, each once. Nothing here knows which kernels are meant to be right.

namespace grite::kernels {

/// The cases that one strategy draws from one seed.
struct Draw {
  std::string strategy;
  std::uint64_t seed = 0;

  friend auto operator<=>(const Draw&, const Draw&) = default;
};

struct Assignment {
  std::string file;
  SizeChoices sizes;
  std::vector<Draw> draws;
  /// Also run a benchmark's one case, and the full oracle.
  bool wants_verdicts = false;
};

struct MeasuredCase {
  std::string test;
  Element dtype = Element::f32;
  Measurement measured;
};

struct KernelRuns {
  std::string op;
  std::string backend;
  std::string device;
  /// In the order of each strategy. Empty unless all of them ran.
  std::map<Draw, std::vector<MeasuredCase>> cases;
  /// The dtypes in which some case gave no output to judge, with the first cause. They have no `cases`.
  std::map<Element, Failure> left_out;
  /// Whether the benchmark's case ran to its end and was close.
  std::optional<bool> passes_allclose;
  std::optional<Verdict> verdict;
  /// Why some of the above is missing.
  std::optional<Error> obstacle;
};

struct RunSettings {
  /// Given an assignment's `file`. Any thread may call it.
  std::function<KernelFile(const std::string&)> read;
  /// Its `cases` are for each draw. Absent: as many as a verdict has for grite's strategy, and fewer for the
  /// published ones, whose cases are larger.
  VerifyOptions options;
  /// Told how many kernels are done. One thread at a time calls it.
  std::function<void(std::size_t)> progress;
};

/// On all cores. The result is in the order of `assignments`, and but for a deadline does not depend on the
/// machine's speed.
std::vector<KernelRuns> run_assignments(Oracle& oracle, std::span<const Assignment> assignments,
                                        const RunSettings& settings);

}  // namespace grite::kernels
