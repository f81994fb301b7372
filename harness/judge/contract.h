#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/format/kernel_file.h"
#include "kernels/ops/op.h"

// What a kernel's header promises to its callers: an op, dtypes, shapes, and outputs that need no clearing.
// How it is launched, and its scratch buffers, are its own affair.

namespace grite::harness {

/// Why a fix does not count, whatever it computes.
struct Refusal {
  /// One word for programs, such as `op` or `requires`.
  std::string reason;
  std::string message;
  std::string hint;
};

struct Promise {
  kernels::KernelFile kernel;
  /// False if its `launch:` or `scratch:` lines cannot be read. They are then left out.
  bool runs = true;
};

/// Throws Error (bad input) if the file names no op, or a line of the promise itself cannot be read.
Promise read_promise(std::string_view bytes, const std::string& name, const std::filesystem::path& path);

/// Nothing if `fix` promises all that `original` does. A changed `requires:` must provably allow every shape
/// that was allowed. Throws Error (bad input) if the original's conditions use an unknown name.
std::optional<Refusal> broken_promise(const kernels::KernelFile& original, const kernels::KernelFile& fix,
                                      const kernels::Op& op);

/// Whether both have the same dtypes and conditions, with the same values for the constants in them.
bool same_domain(const kernels::KernelFile& original, const kernels::KernelFile& fix, const kernels::Op& op);

}  // namespace grite::harness
