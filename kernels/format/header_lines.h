#pragma once

#include <span>
#include <string_view>

#include "kernels/format/kernel_file.h"
#include "kernels/format/macros.h"

namespace grite::kernels {

struct HeaderLine {
  std::string_view value;
  int number = 0;
  const Macros& macros;
};

struct HeaderKey {
  std::string_view name;
  std::string_view example;
  /// Adds the line to the kernel. Throws Error (bad input) that does not say where the line stands.
  void (*read)(const HeaderLine& line, KernelFile& kernel);
};

std::span<const HeaderKey> header_keys();

}  // namespace grite::kernels
