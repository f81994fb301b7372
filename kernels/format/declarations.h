#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "kernels/format/kernel_file.h"
#include "kernels/format/tokens.h"

namespace grite::kernels {

/// A declaration that only namespaces and `extern "C"` enclose, and that no `#if` leaves out.
struct SourceDeclaration {
  enum class Kind : std::uint8_t { kernel, device_function, host_function, type, variable, other };

  Kind kind = Kind::other;
  /// What it declares, unqualified. A member that is defined outside its class has the name of the class.
  std::vector<std::string> names;
  /// Such as `a::b::`. Anonymous namespaces add nothing.
  std::string scope;
  /// Canonical.
  std::filesystem::path file;
  /// Bytes of that file's text as decode_source gives it, and the line of `begin`. What a macro declares has
  /// the range of the macro's use.
  std::size_t begin = 0;
  std::size_t end = 0;
  int line = 0;
  /// With macros expanded.
  Tokens tokens;
  /// Whether it is compiled for the kernel's launches.
  bool reached = false;
};

/// Of the CUDA file at `path` and its local headers, in the compiler's order. None is `reached`. Throws Error
/// (bad input).
std::vector<SourceDeclaration> read_declarations(const std::filesystem::path& path,
                                                 const SourceOptions& options);

/// The same for the real file of a kernel that has a `source:` line, with what its launches reach.
std::vector<SourceDeclaration> read_declarations(const KernelFile& kernel);

}  // namespace grite::kernels
