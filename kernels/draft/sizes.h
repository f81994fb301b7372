#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernels/draft/sites.h"
#include "kernels/ops/op.h"

namespace grite::kernels::drafting {

/// What a pipeline's symbols stand for in a header.
struct Sizes {
  /// Dims of the op, the host's constants, and usual values. An unknown symbol has no entry.
  std::map<std::string, Tokens> values;
  /// For the dims that the kernel cannot be told, such as `M == N`.
  std::vector<std::string> requirements;
  /// The names that got a usual value, as `block_size = 256`.
  std::vector<std::string> choices;
  /// Dims that no size of the host code stands for.
  std::vector<std::string> missing;

  Tokens apply(Phrase phrase) const;
};

/// `op` may be null.
Sizes match_sizes(const Program& program, const Pipeline& pipeline, const Op* op);

/// Whether a parameter is no pointer and takes fractions.
bool takes_fraction(const Routine& kernel, const Formal& formal);

}  // namespace grite::kernels::drafting
