#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/gate/difference.h"
#include "kernels/gate/pairs.h"
#include "kernels/timing/estimate.h"

namespace grite::kernels::gate {

/// A pair's static figures and its times, in the first dtype that both take.
struct StudiedPair {
  Pair pair;
  std::shared_ptr<const Op> op;
  Element dtype = Element::f32;
  Change change = Change::identical;
  /// Over a file's launches: the sum of instructions and of spills, and the most of the others.
  Resources before;
  Resources after;
  /// Whether the gate fails it, with its usual allowances.
  bool regressed = false;

  /// The new kernel's time over the old one's. Absent: `untimed` says why.
  std::optional<Estimate> slowdown;
  double before_us = 0;
  double after_us = 0;
  std::string shape;
  std::string untimed;
};

/// The static half, on all cores. `op` is as in `op_for`. Throws Error, also for what does not compile.
std::vector<StudiedPair> study_statically(const Host& host, const gpu::Target& target,
                                          const std::vector<Pair>& pairs, const std::string& op);

/// Adds the times, of wrong kernels too, and returns the card's name. All kernels of one op and dtype take
/// turns at one shape. Throws Error (environment) without a card.
std::string time_pairs(const Host& host, std::span<StudiedPair> pairs, const std::string& op);

/// Spearman's, with mean ranks for ties. Absent for fewer than three points, or if a side is constant.
std::optional<double> rank_correlation(std::span<const double> x, std::span<const double> y);

}  // namespace grite::kernels::gate
