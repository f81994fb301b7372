#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kernels/format/kernel_file.h"

namespace grite::harness {

/// A decimal integer in a file's text.
struct Numeral {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::int64_t value = 0;
  /// It stands for one more, as the 255 of `(n + 255) / 256` does.
  bool is_one_under = false;
};

/// A number that may bear on a kernel's speed.
struct Knob {
  enum class Role : std::uint8_t {
    block,
    grid,
    /// A named integer, or a template argument of a launch.
    constant,
    unroll,
    /// The rest only change with one of those. A size of shared memory or scratch, a launch bound, or an
    /// argument of a launch.
    extent,
    code,
  };

  Role role = Role::code;
  std::int64_t value = 0;
  std::vector<Numeral> numerals;
};

/// In the order of the text. None is in a `requires:` line, or defines a name that one uses.
std::vector<Knob> find_knobs(const kernels::KernelFile& kernel);

}  // namespace grite::harness
