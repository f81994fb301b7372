#pragma once

#include <gtest/gtest.h>

#include <string>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"
#include "tests/support/text.h"

namespace grite::test {

/// Its shapes are small, so that a verdict is quick.
inline std::string right_relu() {
  return R"(// op: relu
// dtypes: f32, f16
// launch: relu<<<(B * S * H + 31) / 32, 32>>>(input, out, B * S * H)
// requires: H % STEP == 0 && H <= kWidest
// requires: B == 1, S <= 2
#define STEP 2
constexpr int kWidest = 64;
__global__ void relu(const scalar_t* x, scalar_t* y, int n) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  if (i < n) y[i] = scalar_t(fmaxf(float(x[i]), 0.0f));
}
)";
}

/// `sed -i s/fminf/fmaxf/` mends it.
inline std::string broken_relu() {
  return with_replaced(right_relu(), "fmaxf", "fminf");
}

/// Commits all that is in the folder, and returns the commit.
inline std::string commit_all(const Checkout& repo) {
  repo.git({"add", "--all"});
  repo.git({"commit", "--quiet", "--allow-empty", "--message", "Add files"});
  return repo.git({"rev-parse", "HEAD"});
}

}  // namespace grite::test
