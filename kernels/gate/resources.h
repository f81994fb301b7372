#pragma once

#include <cstdint>
#include <string_view>

namespace grite::kernels::gate {

/// What a kernel takes of a card. Shared memory is for a block, and the other sizes are for a thread.
struct Resources {
  std::int64_t registers = 0;
  /// Of spill stores and spill loads together, in the kernel and the functions that it calls.
  std::int64_t spill_bytes = 0;
  std::int64_t stack_bytes = 0;
  std::int64_t shared_bytes = 0;
  std::int64_t instructions = 0;
};

/// What `ptxas -v` says of the kernel `symbol`, which is all but `instructions` and dynamic shared memory.
/// Throws Error (environment) if it says nothing.
Resources read_ptxas_report(std::string_view report, std::string_view symbol);

}  // namespace grite::kernels::gate
