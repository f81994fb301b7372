#pragma once

#include <string>

#include "harness/search/search.h"

namespace grite::harness {

/// A candidate's speed beside the incumbent's, from interleaved timing on a GPU.
struct Contest {
  /// It is quicker beyond noise.
  bool won = false;
  /// One line with both times, the interval of their ratio, the card, and the share of its measured peak.
  std::string summary;
  double incumbent_us = 0;
  double candidate_us = 0;
  /// `bandwidth` or `arithmetic`, whichever the candidate comes nearer to, and each one's share of it.
  std::string limit;
  double incumbent_share = 0;
  double candidate_share = 0;
};

/// Throws Error (environment) without a GPU. It does not judge whether either kernel is right.
Contest contest(const kernels::KernelFile& incumbent, const kernels::KernelFile& candidate,
                kernels::Oracle& oracle, const kernels::VerifyOptions& options);

/// Searches the launch shapes and tile constants of a correct kernel for a version that passes the oracle and
/// wins a contest. Throws Error (environment) without a GPU.
SearchResult tune(const kernels::KernelFile& kernel, const Memory& memory, kernels::Oracle& oracle,
                  const SearchOptions& options);

}  // namespace grite::harness
