#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace grite::kernels {

/// One token of a kernel's code, replaced.
struct Mutant {
  std::size_t offset = 0;
  int line = 0;
  int column = 0;
  std::string token;
  std::string replacement;
  /// It may act otherwise in a 16-bit dtype than in f32.
  bool concerns_16_bits = false;

  std::string apply(std::string_view source) const;
};

/// Every mutant of clang-formatted `source`, in order: operators, comparisons, constants, names that are
/// easily confused, narrowed variables and dropped barriers. Comments, and so header lines, are left alone.
/// Some will not compile.
std::vector<Mutant> mutants_of(std::string_view source);

}  // namespace grite::kernels
