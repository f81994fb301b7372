#pragma once

#include <string>

#include "harness/search/search.h"

namespace grite::harness {

/// A candidate's speed beside the incumbent's, from interleaved timing on a GPU.
struct Contest {
  /// In the incumbent's first dtype it is quicker beyond noise, and by 2% or more. In no other is it over 2%
  /// slower, and in all it is right at the timed shape.
  bool won = false;
  /// One line with both times, the interval of their ratio, the card, and the share of its measured peak.
  std::string summary;
  double incumbent_us = 0;
  double candidate_us = 0;
  /// `bandwidth` or `arithmetic`, whichever the incumbent comes nearer to, and each one's share of it.
  std::string limit;
  double incumbent_share = 0;
  double candidate_share = 0;
};

/// Throws Error (environment) without a GPU. It checks results at the timed shape alone, which is no
/// verdict. Throws Error (bad input) if the incumbent is wrong at every large shape, and Stopped.
Contest contest(const kernels::KernelFile& incumbent, const kernels::KernelFile& candidate,
                kernels::Oracle& oracle, const kernels::VerifyOptions& options);

/// Searches the launch shapes and tile constants of a correct kernel for a version that passes the oracle and
/// wins a contest. Throws Error (environment) without a GPU.
SearchResult tune(const kernels::KernelFile& kernel, const Memory& memory, kernels::Oracle& oracle,
                  const SearchOptions& options);

}  // namespace grite::harness
