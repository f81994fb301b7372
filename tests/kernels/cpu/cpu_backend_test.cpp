#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "grite/base/error.h"
#include "grite/os/process.h"
#include "tests/kernels/cpu/rig.h"

namespace grite::kernels {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

class CpuBackendWith : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (!find_program(GetParam(), "/", Environment::of_process())) GTEST_SKIP() << "no " << GetParam();
  }
};

INSTANTIATE_TEST_SUITE_P(Compilers, CpuBackendWith, testing::Values("g++", "clang++"),
                         [](const auto& choice) { return choice.index == 0 ? "Gcc" : "Clang"; });

TEST_P(CpuBackendWith, SoundIdiomsRaiseNoAlarmAndComputeWhatAGpuWould) {
  Rig rig(Rig::file("sound.cu"), GetParam());
  ASSERT_GT(rig.kernels.size(), 10U);
  for (const std::string& kernel : rig.kernels) {
    for (const std::uint64_t seed : {0, 1}) {
      SCOPED_TRACE(fmt::format("{} with seed {}", kernel, seed));
      EXPECT_EQ(rig.run(kernel, {.blocks = 3, .shared_bytes = 256, .n = 192, .seed = seed}), "ok");
      if (kernel.starts_with("sum")) {
        EXPECT_EQ(rig.out[0], 191 * 96);
      }
    }
  }
}

TEST_P(CpuBackendWith, EachStrayAccessIsNamedWithItsLine) {
  Rig rig(Rig::file("faulty.cu"), GetParam());
  EXPECT_EQ(rig.run("read_past_end"),
            "out_of_bounds: thread 63 of block 0 reads in[64] on line 4, but in has 64 elements");
  EXPECT_EQ(rig.line, 4);
  EXPECT_EQ(rig.run("read_past_end", {.n = 65}), "ok");
  EXPECT_THAT(rig.run("write_before_start"), HasSubstr("writes out[-1]"));
  EXPECT_THAT(rig.run("pass_element_past_end"), HasSubstr("reads in[64]"));
  EXPECT_THAT(rig.run("copy_past_end"), HasSubstr("writes 256 bytes at out[1]"));
  EXPECT_THAT(rig.run("overrun_shared"), HasSubstr("writes 4 bytes at byte 128 of __shared__ first"));
  EXPECT_THAT(rig.run("overrun_dynamic", {.shared_bytes = 64}),
              HasSubstr("dynamic shared memory has 64 bytes"));
  EXPECT_THAT(rig.run("overrun_local", {.n = 128}), StartsWith("out_of_bounds"));
  EXPECT_THAT(rig.run("follow_null"), StartsWith("out_of_bounds"));
  EXPECT_THAT(rig.run("recurse"), HasSubstr("overflows its stack"));
  if (GetParam() == std::string_view("clang++")) return;
  EXPECT_THAT(rig.run("misalign"), AllOf(StartsWith("misaligned"), HasSubstr("in[2]")));
  EXPECT_EQ(rig.line, rig.line_of("(in + 2)"));
}

TEST_P(CpuBackendWith, RacesAreFoundInEitherOrderOfWarps) {
  Rig rig(Rig::file("faulty.cu"), GetParam());
  for (const char* kernel : {"skip_barrier", "reuse_without_barrier", "sync_only_warp",
                             "store_different_values", "read_sum_early"}) {
    for (const std::uint64_t seed : {0, 1})
      EXPECT_THAT(rig.run(kernel, {.seed = seed}), StartsWith("race")) << kernel;
  }
  EXPECT_THAT(rig.run("publish_without_fence", {.blocks = 2}), StartsWith("race"));
  EXPECT_EQ(rig.run("add_across_blocks"), "ok");
  EXPECT_EQ(
      rig.run("add_across_blocks", {.blocks = 2}),
      fmt::format("race: thread 0 of block 1 reads out[0] on line {0}, which thread 0 of block 0 writes on "
                  "line {0}, and blocks run in any order",
                  rig.line_of("out[0] += 1")));
}

TEST(CpuBackend, KernelThatNeverEndsOrEndsItsProcessIsStopped) {
  Rig rig(Rig::file("faulty.cu"));
  for (const char* kernel : {"diverge_at_barrier", "diverge_at_shuffle", "loop_on_memory"}) {
    EXPECT_THAT(rig.run(kernel), StartsWith("hang")) << kernel;
    EXPECT_EQ(rig.line, rig.line_of(kernel) + 1) << kernel;
  }
  EXPECT_THAT(rig.run("loop_on_nothing"), StartsWith("hang"));
  EXPECT_THAT(rig.run("leave"), HasSubstr("called exit(0)"));
  EXPECT_THAT(rig.run("fail_assert"), HasSubstr("thread 9 of block 0 failed assert(TID < 9)"));
  EXPECT_THAT(rig.run("open_file"), HasSubstr("made system call"));
  EXPECT_THAT([&] { rig.run("wait_for_later_block", {.blocks = 2}); },
              ThrowsMessage<Error>(HasSubstr("needs a GPU")));

  ASSERT_EQ(rig.run("read_unset_memory", {.blocks = 2}), "ok");
  EXPECT_TRUE(std::isnan(rig.out[0]) && std::isnan(rig.out[1]));
}

TEST(CpuBackend, CompileErrorPointsAtTheUsersLine) {
  EXPECT_THAT(
      [] { Rig("extern __shared__ float s[];\n__global__ void k(KERNEL_ARGUMENTS) {\n  oops;\n}"); },
      ThrowsMessage<CompileError>(AllOf(StartsWith("k.cu"), HasSubstr("k.cu:3:"), HasSubstr("oops"))));
  EXPECT_THAT([] { Rig("float f(float);\n__global__ void k(KERNEL_ARGUMENTS) { *out = f(1); }"); },
              ThrowsMessage<CompileError>(HasSubstr("f(float) is used but never defined")));
}

TEST(CpuBackend, WhatOnlyAGpuHasIsNeitherAPassNorACompileError) {
  for (const char* source : {"__global__ void k(KERNEL_ARGUMENTS) { asm volatile(\"nop;\"); }",
                             "#include <cub/cub.cuh>", "#include <mma.h>\nusing namespace nvcuda::wmma;"}) {
    EXPECT_THAT([&] { Rig{source}; }, ThrowsMessage<Error>(HasSubstr("needs a GPU"))) << source;
  }
}

}  // namespace
}  // namespace grite::kernels
