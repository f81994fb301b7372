#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

// What a card is given of a CUBIN, without its names. It takes sm_70 and later, whose instructions have 16
// bytes.

namespace grite::kernels::gate {

/// A kernel, with the functions that it calls.
struct Routine {
  /// Without the padding at its end.
  std::string instructions;
  /// The numbers and addresses that the compiler keeps beside them.
  std::string constants;
  /// Launch bounds, the layout of its parameters, the size of its shared memory, and the like.
  std::string attributes;

  std::int64_t instruction_count() const;
  /// The instructions without their immediate operands, address offsets and scheduling bits.
  std::string outline() const;
};

struct MachineCode {
  /// By symbol.
  std::map<std::string, Routine, std::less<>> kernels;
  /// The sizes and first values of `__constant__` and `__device__` variables, and the strings.
  std::string variables;
};

/// Throws Error (environment) if it is no CUBIN.
MachineCode read_machine_code(std::string_view cubin);

}  // namespace grite::kernels::gate
