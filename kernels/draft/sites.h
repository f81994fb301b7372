#pragma once

#include <string>
#include <vector>

#include "kernels/draft/program.h"

namespace grite::kernels::drafting {

/// What a launch passes for one of the kernel's parameters.
struct Actual {
  /// Resolved, as variables.h has it.
  Tokens value;
  /// For a pointer: the host's name for it. Empty for a null pointer.
  std::string buffer;
  /// It points into the buffer, not at its start.
  bool is_offset = false;
  bool is_written = false;
};

/// One launch in the host code. Its phrases are resolved.
struct Site {
  const Routine* kernel = nullptr;
  std::vector<Tokens> generics;
  std::vector<Tokens> grid;
  std::vector<Tokens> block;
  Tokens shared;
  std::vector<Actual> actuals;
  /// What holds when it is reached, and what the kernel asserts.
  std::vector<Tokens> conditions;
  /// Buffers that were set to zero before it.
  Tokens cleared;
  /// The branches that lead to it, outermost first, by numbers that are unique in the function.
  std::vector<int> branches;
};

/// Launches of one function that work together.
struct Pipeline {
  /// Null for a kernel that nothing launches. Its site then has no grid and no block.
  const Routine* host = nullptr;
  std::vector<Site> sites;
};

/// Each kernel is in at least one. They point into `program`.
std::vector<Pipeline> find_pipelines(const Program& program);

/// The launches of `host`, in the order of its text.
std::vector<Site> find_sites(const Program& program, const Routine& host);
/// A launch that passes each parameter a symbol of its own name.
Site imagined_site(const Program& program, const Routine& kernel);

}  // namespace grite::kernels::drafting
