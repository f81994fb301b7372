#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace grite::kernels::cpu {

/// A `__shared__` variable is a thread-local one with this alignment, so that a gap follows each.
constexpr std::size_t kSharedSpacing = std::size_t{64} << 10;

/// In a module of many kernels, each is in a namespace of this name and its number, its slot. Its entry is
/// `grite_launch` and the number.
constexpr std::string_view kSlotPrefix = "grite_slot_";

struct Symbols {
  struct Variable {
    /// As in the source.
    std::string name;
    /// Within the module's thread-local block.
    std::size_t offset = 0;
    std::size_t size = 0;
    /// Absent: it belongs to every kernel of the module.
    std::optional<std::size_t> slot;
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
