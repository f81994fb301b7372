#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "kernels/gpu/cubin.h"
#include "kernels/oracle/verify.h"

namespace grite::kernels::gate {

/// Tells which candidates a card cannot tell apart. It reads the very CUBINs that the GPU back end and a
/// Bench load, so a candidate that goes on to them is not compiled again. Any thread may call.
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

/// The machine code that a card has shown to be wrong. For one thread.
class WrongCode {
 public:
  /// As CodeDigests.
  WrongCode(Host host, std::string op, std::optional<gpu::Target> target = {})
      : digests_(std::move(host), std::move(op), CodeDigests::Use::verdicts, std::move(target)) {}

  /// Ignores what only the CPU saw. That runs the source, and sees a stray read, a race or an unset variable
  /// that the optimiser hides: such a fault and its mend can have the same machine code.
  void add(const KernelFile& kernel, const Failure& failure);

  /// The failure of an added kernel with the same digest. While there is none to compare with, it costs
  /// nothing.
  std::optional<Failure> find(const KernelFile& kernel);

 private:
  CodeDigests digests_;
  std::vector<std::pair<KernelFile, Failure>> undigested_;
  std::map<std::string, Failure> failures_;
};

}  // namespace grite::kernels::gate
