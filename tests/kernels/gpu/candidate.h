#pragma once

#include <string>

#include "kernels/backend/backend.h"
#include "tests/support/scratch.h"

namespace grite::kernels {

/// A machine with an empty cache, and kernels over `int N`, `input` and `out`.
struct Workbench {
  /// `launch` becomes line 2, and `body` starts on line 3.
  KernelFile kernel(const std::string& launch, const std::string& body,
                    const SourceOptions& options = {}) const {
    return parse_kernel_file("// op: relu\n// launch: " + launch + "\n" + body, "k.cu", scratch / "k.cu",
                             options);
  }

  test::Scratch scratch;
  Host host{Environment::of_process(), scratch.path()};
  Signature signature{{"N"}, {{"input"}, {"out"}}};
};

}  // namespace grite::kernels
