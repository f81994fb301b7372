#include <fmt/format.h>
#include <gtest/gtest.h>

#include "grite/base/error.h"
#include "grite/os/file.h"
#include "tests/support/checkout.h"
#include "tests/support/matchers.h"

namespace grite::test {
namespace {

using testing::HasSubstr;

class KernelBench : public testing::Test {
 protected:
  KernelBench() { write_relu("k.cu", ""); }

  void write_relu(const std::string& name, const std::string& guard, const std::string& header = "") const {
    write_file(folder / name, fmt::format(R"(// op: relu
// launch: k<<<(B * S * H + 255) / 256, 256>>>(input, out, B * S * H)
{}
__global__ void k(scalar_t* x, scalar_t* y, int n) {{
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= n) return;
  {}
  y[i] = fmaxf(x[i], 0.0f);
}}
)",
                                          header, guard));
  }

  Reply without_gpu(Args args) const {
    args.insert(args.begin(), {"kernel", "bench"});
    return here.with("CUDA_VISIBLE_DEVICES", "").grite(args);
  }

  Scratch folder;
  const Checkout here = Checkout(folder.path()).with("GRITE_CACHE", folder / "cache");
};

TEST_F(KernelBench, NeedsAGpuAndThenWritesNothing) {
  EXPECT_THAT(without_gpu({"k.cu", "--shape", "B=1, S=8192, H=4099", "--out", "speed"}),
              Fails(Exit::environment, "GPU"));
  EXPECT_FALSE(exists(folder / "speed"));
}

TEST_F(KernelBench, RefusesAPythonKernel) {
  write_file(folder / "set/k.py", "# op: relu\ndef run(inputs):\n    return inputs['input']\n");
  for (const char* name : {"set/k.py", "set"})
    EXPECT_THAT(without_gpu({name}), Fails(Exit::bad_input, "k.py is a Python kernel"));
}

TEST_F(KernelBench, SaysWhatIsWrongWithAShapeBeforeItNeedsAGpu) {
  for (const auto& [shape, cause] : std::vector<std::pair<std::string, std::string>>{
           {"8192x4096", "is not DIM=SIZE"},
           {",", "names no dim"},
           {"H=0", "H is not a whole number"},
           {"H=4k", "H is not a whole number"},
           {"H=4294967297", "H is not a whole number"},
           {"H=1,H=2", "H is given twice"},
           {"N=64", "names N, which is no dim"},
           {"B=2000000000,S=2000000000,H=2000000000", "over 2^30 elements"},
           {"B=1,S=100000000,H=1", "over 2^26 rows"},
           {"B=1,S=1,H=100000000", "of its reference"}})
    EXPECT_THAT(without_gpu({"k.cu", "--shape", shape}), Fails(Exit::bad_input, cause)) << shape;
  write_relu("even.cu", "", "// requires: H % 2 == 0");
  EXPECT_THAT(without_gpu({"even.cu", "--shape", "H=4099"}),
              Fails(Exit::bad_input, "rules out B=8, S=1024, H=4099"));
}

TEST_F(KernelBench, TimesTheRightKernelsOfAFolderAndNoOthers) {
  write_relu("set/a_wrong_when_large.cu", "if (i > 20000000) return;");
  write_relu("set/b_wrong_when_small.cu", "if (n < 100) return;");
  write_relu("set/c_right.cu", "");
  const Reply reply = here.grite({"kernel", "bench", "set", "--dtype", "f16", "--out", "speed"});
  if (testing::Value(reply, Exits(Exit::environment))) GTEST_SKIP() << "no GPU";
  ASSERT_THAT(reply, Exits(Exit::check_failed));
  const Json& details = reply.error.at("details");
  ASSERT_EQ(details.at("timings").size(), 2U);
  EXPECT_FALSE(details.at("timings").at(0).contains("microseconds"));
  EXPECT_EQ(details.at("timings").at(1).at("bound"), "bandwidth");
  EXPECT_EQ(details.at("refused").at(0).at("fault"), "unwritten_output");
  EXPECT_THAT(read_file(folder / "speed/bench.csv"), HasSubstr(R"("set/c_right.cu","relu","f16")"));
  EXPECT_THAT(read_file(folder / "speed/bench.svg"), HasSubstr("c_right.cu"));
}

}  // namespace
}  // namespace grite::test
