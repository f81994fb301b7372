#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "kernels/gpu/cubin.h"
#include "kernels/oracle/verify.h"

namespace grite::kernels::gate {

/// Tells which candidates a card cannot tell apart. It reads the very CUBINs that the GPU back end and a Bench
/// load, so a candidate that goes on to them is not compiled again. Any thread may call.
class CodeDigests {
 public:
  enum class Use : std::uint8_t {
    verdicts,
    /// Also timings in the first dtype.
    timings,
  };

  /// `op` is as in VerifyOptions. Without a `target`, the first call asks this machine's card.
  CodeDigests(Host host, std::string op, Use use, std::optional<gpu::Target> target = {})
      : host_(std::move(host)), op_(std::move(op)), use_(use), target_(std::move(target)) {}

  /// Two kernels have the same if, in every dtype, they have the same machine code, variables, launches and
  /// header. Absent if the kernel does not compile, or there is no card or no NVRTC.
  std::optional<std::string> of(const KernelFile& kernel);

 private:
  gpu::Target target();

  Host host_;
  std::string op_;
  Use use_;
  std::mutex mutex_;
  std::optional<gpu::Target> target_;
};

/// Whether every kernel with the digest of one that has `failure` is wrong too. It is so only for what a card
/// saw. The CPU runs the source, and sees a stray read, a race or an unset variable that the optimiser hides:
/// a fault and its mend can have the same machine code.
inline bool condemns_code(const Failure& failure) {
  return failure.backend == "gpu" && failure.fault != Fault::compile_error;
}

}  // namespace grite::kernels::gate
