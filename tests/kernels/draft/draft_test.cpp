#include "kernels/draft/draft.h"

#include <gmock/gmock.h>

#include <random>

#include "grite/base/text.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using kernels::drafting::Draft;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kRowProgram = R"(
#define WARP 32
#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))
typedef half real;
template <class T> struct Pack { static constexpr int size = 16 / sizeof(T); };
template <class T> T blocks_for(T n, T each) { T last = n - 1; return last / each + 1; }
namespace nn {
__global__ void row_max(const real* x, float* top, int cols) { top[0] = 0; }
__global__ void __launch_bounds__(256) finish(const real* x, const float* top, real* y, int cols) {
  assert(cols % Pack<real>::size == 0);
}
}
void softmax(const real* src, real* dst, float* peak, int rows, int cols, int threads, cudaStream_t stream) {
  assert(threads % WARP == 0 && threads <= 128);
  if (cols > 2048) throw 1;
  nn::row_max<<<blocks_for(rows, 4), threads>>>(src, peak, cols);
  dim3 grid(CEIL_DIV(cols, threads));
  grid.y = rows;
  nn::finish<<<grid, threads, threads / WARP * sizeof(float), stream>>>(src, peak, dst, cols);
})";

class Drafts : public testing::Test {
 protected:
  std::vector<Draft> of(const std::string& program) const {
    write_file(box / "real.cu", program);
    const auto load = [&](const std::string& name) { return kernels::load_op(name, box.path(), {}); };
    return draft_headers(kernels::drafting::read_program("real.cu", box.path(), {}),
                         {.source = "real.cu", .load_op = load});
  }

  /// The launches of all drafts, none of which may have a gap.
  Args launches_of(const std::string& program) const {
    Args launches;
    for (const Draft& draft : of(program)) {
      EXPECT_THAT(draft.gaps, IsEmpty()) << draft.text;
      launches.insert(launches.end(), draft.launches.begin(), draft.launches.end());
    }
    return launches;
  }

  Sandbox box;
};

TEST_F(Drafts, LaunchesThatFeedEachOtherShareAHeader) {
  const std::vector<Draft> drafts = of(kRowProgram);
  ASSERT_EQ(drafts.size(), 1);
  EXPECT_EQ(drafts[0].name, "softmax");
  EXPECT_EQ(drafts[0].text, R"(// source: real.cu
// op: softmax
// dtypes: f16
// scratch: float peak[B * S * H]
// requires: H <= 2048
// requires: H % (16 / sizeof(half)) == 0
// launch: nn::row_max<<<(B * S - 1) / 4 + 1, 128>>>(input, peak, H)
// launch: nn::finish<<<dim3((H + 128 - 1) / 128, B * S), 128, 128 / WARP * sizeof(float)>>>(input, peak, out, H)
// The host code leaves open threads = 128.
)");
}

TEST_F(Drafts, ASampleSizeInMainBecomesADimAndEachVersionGetsAHeader) {
  EXPECT_THAT(launches_of(R"(
#define COUNT 4096
__global__ void relu_a(float* a, float* b, int n) { b[0] = a[0]; }
__global__ void relu_b(const float4* a, float4* b, int n) {}
int main() {
  float *d_in, *d_out;
  int block = 64, grid = (int)ceil(COUNT / 64.0);
  for (int i = 0; i < 10; ++i) relu_a<<<grid, block>>>(d_in, d_out, COUNT);
  relu_b<<<std::min(grid, 8), block>>>((float4*)d_in, reinterpret_cast<float4*>(d_out), COUNT / 4);
})"),
              ElementsAre("relu_a<<<(B * S * H + 64 - 1) / 64, 64>>>(input, out, B * S * H)",
                          "relu_b<<<min((B * S * H + 64 - 1) / 64, 8), 64>>>((float4*)input, (float4*)out, "
                          "B * S * H / 4)"));
}

TEST_F(Drafts, BranchesOfADispatchBecomeRequirements) {
  const std::vector<Draft> drafts = of(R"(
template <typename T, int kThreads> __global__ void rms_norm(T* o, const T* x, float eps, int hidden) {}
void run(torch::Tensor& y, torch::Tensor& x, double epsilon) {
  int hidden = x.size(-1);
  int tokens = x.numel() / hidden;
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "rms", [&] {
    if (hidden < 512) {
      rms_norm<scalar_t, 64><<<tokens, 64>>>(y.data_ptr<scalar_t>(), x.data_ptr<scalar_t>(), epsilon, hidden);
    } else {
      rms_norm<scalar_t, 512><<<tokens, 512>>>(y.data_ptr<scalar_t>(), x.data_ptr<scalar_t>(), epsilon, hidden);
    }
  });
})");
  ASSERT_EQ(drafts.size(), 2);
  EXPECT_THAT(drafts[0].text, HasSubstr("// requires: H < 512\n// launch: rms_norm<scalar_t, 64>"
                                        "<<<B * S * H / H, 64>>>(out, input, 1e-5f, H)\n"));
  EXPECT_THAT(drafts[1].text, HasSubstr("// requires: H >= 512\n"));
  EXPECT_EQ(drafts[1].name, "rms_norm-2");
}

TEST_F(Drafts, AMatmulIsKnownByItsParameters) {
  const std::vector<Draft> drafts = of(R"(
template <int TILE> __global__ void tiled(int M, int N, int K, float alpha, float* A, float* B, float beta, float* C) {
  C[0] = alpha * A[0] * B[0] + beta * C[0];
}
template <int TILE> void go(int m, int n, int k, float* x, float* w, float* y) {
  tiled<TILE><<<dim3(cdiv(n, TILE), cdiv(m, TILE)), dim3(TILE, TILE)>>>(m, n, k, 2.5f, x, w, 1e-3f, y);
})");
  ASSERT_EQ(drafts.size(), 1);
  EXPECT_THAT(drafts[0].text,
              HasSubstr("// zeroed: out\n// launch: tiled<16><<<dim3((N + 16 - 1) / 16, (M + 16 - 1) / 16), "
                        "dim3(16, 16)>>>(M, N, K, 1.0f, a, b, 0.0f, out)\n"));
}

TEST_F(Drafts, WhatCannotBeWorkedOutIsSaid) {
  const std::vector<Draft> drafts = of(R"(
__global__ void layernorm(float* y, const float* x, const float* gamma, int cols) {}
__global__ void gelu_backward(float* dx, const float* x, int n) {}
__global__ void gelu(float* y, const float* x, int n) {}
#if 0
__global__ void left_out() {}
#endif
void f(float* y, float* x, float* g, int rows, int cols) {
  layernorm<<<rows, 32>>>(y, x, g, cols);
}
void g(float* y, float* x, int n) { gelu_backward<<<n, 1>>>(y, x, n); })");
  ASSERT_EQ(drafts.size(), 3);
  EXPECT_THAT(drafts[0].gaps, ElementsAre(HasSubstr("no tensor for `g`")));
  EXPECT_THAT(drafts[1].gaps, ElementsAre(HasSubstr("no built-in op")));
  EXPECT_THAT(drafts[2].gaps, ElementsAre(HasSubstr("no launch was found")));
  EXPECT_THAT(drafts[2].launches, ElementsAre("gelu<<<GRID, BLOCK>>>(out, input, B * S * H)"));
}

TEST_F(Drafts, DamagedCodeGivesOnlyCommentLines) {
  const std::string program = kRowProgram;
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 100; ++round) {
    std::string damaged = program;
    for (int cut = 0; cut < 3; ++cut) {
      damaged.replace(random() % damaged.size(), random() % 6,
                      program.substr(random() % program.size(), random() % 12));
    }
    for (const Draft& draft : of(damaged)) {
      EXPECT_EQ(std::ranges::count(draft.text, '\n'), std::ssize(split(draft.text, '\n'))) << damaged;
      for (const std::string_view line : split(draft.text, '\n'))
        EXPECT_TRUE(line.starts_with("// ")) << damaged;
    }
  }
}

}  // namespace
}  // namespace grite::test
