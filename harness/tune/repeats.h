#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/tune/variants.h"
#include "kernels/gate/code_digests.h"

namespace grite::harness {

/// Keeps a tuner from verifying and timing the same machine code twice. For one thread.
class Repeats {
 public:
  /// Of `options`, it takes the op and the threads. `target` is as in CodeDigests.
  Repeats(const kernels::Host& host, const kernels::VerifyOptions& options,
          std::optional<kernels::gpu::Target> target = {});

  /// Its code cannot win: it is the best so far, or the card found it wrong, or no quicker in its first
  /// dtype.
  void settle(const kernels::KernelFile& kernel);

  /// Takes the variants with settled code out of `batch`, and returns the `candidate_digest` of each. Of
  /// others that share their code it leaves the first. The rest may come again, since the first may yet fail
  /// for a fault that only its source has.
  std::vector<std::string> sift(std::vector<TunedVariant>& batch);

 private:
  kernels::gate::CodeDigests digests_;
  unsigned threads_;
  std::set<std::string> settled_;
};

}  // namespace grite::harness
