#include <gmock/gmock.h>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

TEST(KernelInit, DraftsVerifyOrSayWhatTheyLackAndNothingIsOverwritten) {
  Sandbox box;
  const Checkout here = Checkout(box.path()).with("GRITE_CACHE", box / "cache");
  write_file(box / "include/floor.h", "#define FLOOR 0.0f\n");
  write_file(box / "src/act.cu", R"(#include <floor.h>
#include <vector>
__global__ void relu(const float* x, float* y, int n) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i < n) y[i] = fmaxf(x[i], FLOOR);
}
__global__ void fill(float* y) { y[0] = 1; }
void run(const float* x, float* y, int n) { relu<<<(n + THREADS - 1) / THREADS, THREADS>>>(x, y, n); }
)");
  const Args init = {"kernel", "init", "src/act.cu", "--out", "checks", "-I", "include", "-D", "THREADS=64"};
  Args list = init;
  list.emplace_back("--list");
  EXPECT_EQ(here.ok(list).at("kernels").at(1).at("name"), "fill");
  EXPECT_FALSE(exists(box / "checks"));

  EXPECT_EQ(here.ok(init).at("drafts").at(0).at("status"), "written");
  EXPECT_EQ(
      here.ok({"kernel", "verify", "checks/act.relu.cu", "--backend", "cpu", "--cases", "5"}).at("verdict"),
      "pass");
  EXPECT_THAT(here.grite({"kernel", "verify", "checks/act.fill.cu"}), Fails(2, "the draft is unfinished"));

  write_file(box / "checks/act.fill.cu", "mine");
  EXPECT_EQ(here.ok(init).at("drafts").at(1).at("status"), "exists");
  EXPECT_EQ(read_file(box / "checks/act.fill.cu"), "mine");
  EXPECT_THAT(here.grite({"kernel", "init", "include/floor.h"}), Fails(2, "no `__global__`"));
}

}  // namespace
}  // namespace grite::test
