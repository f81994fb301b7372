#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/backend/backend.h"
#include "tests/support/scratch.h"

namespace grite::kernels {

struct Shape {
  std::uint32_t blocks = 1;
  std::uint32_t threads = 64;
  std::uint32_t shared_bytes = 0;
  std::int32_t n = 64;
  std::uint64_t seed = 0;
};

/// Many kernels in one compile. Each is `__global__ void NAME(KERNEL_ARGUMENTS)`, and sees `float* in` with
/// `in[i] == i`, `float* out` of zeros, and their length `n`.
class Rig {
 public:
  /// `compiler`: empty for the usual one.
  explicit Rig(const std::string& source, const std::string& compiler = "");

  /// The text of a file beside the tests.
  static std::string file(const std::string& name);

  /// `FAULT: MESSAGE`, or `ok`.
  std::string run(const std::string& kernel, const Shape& shape = {});
  /// The number of the first line that has `text`.
  int line_of(const std::string& text) const;

  std::vector<std::string> kernels;
  /// Of the last run.
  std::vector<float> out;
  int line = 0;

 private:
  test::Scratch scratch_;
  std::string source_;
  std::unique_ptr<Program> program_;
};

}  // namespace grite::kernels
