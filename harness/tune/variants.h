#pragma once

#include <string>
#include <vector>

#include "harness/search/memory.h"
#include "kernels/format/kernel_file.h"

namespace grite::harness {

/// A kernel with some of its knobs scaled. It may be wrong: that is for the oracle to say.
struct TunedVariant {
  kernels::KernelFile kernel;
  /// The kind of change, in words that carry over to other kernels: `move:block*2+grid*2`. An attempt has it
  /// as a tag.
  std::string move;
};

/// The variants of `kernel` that are one move away, the most promising first: by how such moves did in
/// `memory.pairs`, above all for the same op, and then by how likely they are to stay right. Each is
/// distinct, is not in `memory.tried`, keeps the `requires:` lines' meaning, and has blocks that CUDA allows.
std::vector<TunedVariant> tuned_variants(const kernels::KernelFile& kernel, const Memory& memory);

}  // namespace grite::harness
