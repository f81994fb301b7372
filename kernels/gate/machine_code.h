#pragma once

#include <map>
#include <string>
#include <string_view>

// What a card is given of a CUBIN, without its names.

namespace grite::kernels::gate {

/// A kernel, with the functions that it calls.
struct Routine {
  /// Without the padding at its end.
  std::string instructions;
  /// The numbers and addresses that the compiler keeps beside them.
  std::string constants;
  /// Launch bounds, the layout of its parameters, the size of its shared memory, and the like.
  std::string attributes;
};

struct MachineCode {
  /// By symbol.
  std::map<std::string, Routine, std::less<>> kernels;
  /// The sizes and first values of `__constant__` variables, and of the `__device__` ones and strings in use.
  std::string variables;
};

/// Throws Error (environment) if it is no CUBIN.
MachineCode read_machine_code(std::string_view cubin);

}  // namespace grite::kernels::gate
