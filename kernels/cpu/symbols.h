#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace grite::kernels::cpu {

/// A `__shared__` variable is a thread-local one with this alignment, so that a gap follows each.
constexpr std::size_t kSharedSpacing = std::size_t{64} << 10;

struct Symbols {
  struct Variable {
    /// As in the source.
    std::string name;
    /// Within the module's thread-local block.
    std::size_t offset = 0;
    std::size_t size = 0;
  };
  std::vector<Variable> shared;
  /// What the module needs from elsewhere, mangled.
  std::vector<std::string> imports;
};

/// Of a shared object. What is malformed is left out.
Symbols read_symbols(std::string_view elf);

/// As in the source, with its scope.
std::string demangle(const std::string& symbol);

}  // namespace grite::kernels::cpu
