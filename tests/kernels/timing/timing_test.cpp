#include <gmock/gmock.h>

#include <numeric>

#include "grite/os/file.h"
#include "kernels/gpu/cubin.h"
#include "kernels/gpu/gpu_backend.h"
#include "kernels/timing/bench.h"
#include "kernels/timing/large_shape.h"
#include "kernels/timing/workload.h"
#include "tests/kernels/gpu/candidate.h"

namespace grite::kernels {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Timed : testing::Test, Workbench {
  Shape largest(const std::string& name, const std::string& lines = {}) const {
    const KernelFile file = parse_kernel_file(lines + "// launch: f<<<1, 1>>>(out)\n", "k.cu", "/k.cu", {});
    const auto op = load_op(name, "/", host);
    return large_shapes(Harness(file, op), row_dims(*op)).at(0);
  }

  KernelFile relu(const std::string& guard, const std::string& head = {}) const {
    return kernel("f<<<(B * S * H + 255) / 256, 256>>>(input, out, 0.0, B * S * H)",
                  head +
                      " __global__ void f(const float* x, float* y, float least, size_t n) {\n"
                      "  const size_t i = blockIdx.x * 256 + threadIdx.x;\n  if (i < n) { " +
                      guard + " y[i] = fmaxf(x[i], least); }\n}");
  }
};

TEST(Estimate, TheIntervalHasTheRanksOfTheSignTest) {
  std::vector<double> samples(20);
  std::iota(samples.rbegin(), samples.rend(), 1);
  const Estimate found = estimate_median(samples);
  EXPECT_THAT((std::array{found.low, found.median, found.high}), ElementsAre(4, 10.5, 17));
  EXPECT_EQ(estimate_median(std::vector<double>(kLeastSamples, 5)).low, 5);
  EXPECT_EQ(estimate_median(std::vector<double>(kLeastSamples - 1, 5)).low, 0);
}

TEST_F(Timed, TheShapeFillsACardAndMeetsRequires) {
  EXPECT_THAT(largest("softmax"), ElementsAre(8, 1024, 4096));
  EXPECT_THAT(largest("matmul"), ElementsAre(2048, 2048, 2048));
  EXPECT_THAT(largest("attention"), ElementsAre(4096, 4096, 128));
  EXPECT_THAT(largest("gelu", "// requires: H <= 1000 && H % 8 == 0\n"), ElementsAre(8, 1024, 1000));
  EXPECT_THAT(largest("matmul", "// requires: K % 48 == 0\n"), ElementsAre(2048, 2048, 2016));
}

TEST_F(Timed, RowsThatDependOnEachOtherAreNotSampled) {
  replace_file(scratch / "scan.op", R"(// name: scan
// dim: R in [1, 99]
// dim: C in [1, 99]
// input: scalar_t x[R][C]
// output: scalar_t out[R][C]
template <class T> void reference(int R, int C, In<T> x, Out<T> out) {
  for (int i = 0; i < R * C; ++i) out[i] = x[i] + x[i % C];
})");
  EXPECT_THAT(row_dims(*load_op("scan.op", scratch.path(), host)), IsEmpty());
  EXPECT_THAT(row_dims(*load_op("layernorm", "/", host)), ElementsAre(0, 1));
  EXPECT_THAT(row_dims(*load_op("attention", "/", host)), ElementsAre(0));
}

TEST_F(Timed, SampledRowsAreJudgedByTheRoundsOwnInputs) {
  const auto op = load_op("relu", "/", host);
  const Workload workload(*op, {Element::f32, {8, 1024, 4096}, "normal", 1}, row_dims(*op), 4);
  EXPECT_EQ(workload.bytes(), 8192.0 * 4096 * 8);
  const std::vector<std::int32_t> rows = workload.sample_rows(4 * 4096, 7);
  ASSERT_THAT(rows, ElementsAre(0, testing::_, testing::_, 8191));
  std::vector<float> out;
  for (const std::int32_t row : rows) {
    for (std::size_t h = 0; h < 4096; ++h)
      out.push_back(static_cast<float>(std::max(0.0, load(Element::f32, workload.parts()[0].input.data(),
                                                          (workload.picks()[row + 2] * 4096) + h))));
  }
  EXPECT_EQ(workload.find_wrong(1, rows, 2, std::as_bytes(std::span(out))), "");
  EXPECT_NE(workload.find_wrong(1, rows, 3, std::as_bytes(std::span(out))), "");
  out.back() = -1;
  EXPECT_THAT(workload.find_wrong(1, rows, 2, std::as_bytes(std::span(out))),
              HasSubstr("element 33554431 of out is -1"));
}

TEST_F(Timed, AKernelCompilesAsWrittenUnlessItsTemplateIsDeduced) {
  const auto toolkit = gpu::find_toolkit(host.env, 13);
  if (!toolkit) GTEST_SKIP() << "no NVRTC";
  const auto compiled = [&](const std::string& callee) {
    const KernelFile file = kernel(callee + "<<<1, 32>>>(out, N)",
                                   "template <class T> static __global__ void f(T* y, char n) { *y = n; }");
    return read_file(gpu::compile_as_written(host, {*toolkit, 90}, file, signature, Element::f32));
  };
  EXPECT_THAT(compiled("f<scalar_t>"), testing::StartsWith(" _Z"));
  EXPECT_THROW(compiled("f"), CompileError);
  EXPECT_THAT(read_file(gpu::compile_probes(host, {*toolkit, 90})), HasSubstr("grite_multiply"));
}

TEST_F(Timed, OnlyKernelsThatAreRightAtTheLargeShapeGetATime) {
  if (!gpu_present(host)) GTEST_SKIP() << "no GPU";
  const std::vector files{relu(""),
                          relu(""),
                          relu("if (i > 20000000 && i < 21000000) return;"),
                          relu("if (i > 20000000) y[n << 20] = 0;"),
                          relu("", "__launch_bounds__(128)"),
                          relu("if (x[i] > 0) __nanosleep(5000);"),
                          relu("", "template <int = 0>")};
  std::vector<const KernelFile*> field;
  field.reserve(files.size());
  for (const KernelFile& file : files) field.push_back(&file);
  const Timetable measured = Bench(host).measure(field, {});
  const std::vector<Timing>& timings = measured.timings;
  EXPECT_EQ(measured.shape, "B=8, S=1024, H=4096");
  EXPECT_TRUE(timings[0].as_written);
  EXPECT_THAT(timings[0].bandwidth_share, testing::AllOf(testing::Gt(0.2), testing::Lt(1.1)));
  EXPECT_NEAR(estimate_speedup(timings[0].samples, timings[1].samples).median, 1, 0.02);
  EXPECT_THAT(timings[2].fault, HasSubstr("but should be"));
  EXPECT_THAT(timings[3].fault, HasSubstr("illegal address"));
  EXPECT_THAT(timings[4].fault, HasSubstr("launch bounds allow 128"));
  EXPECT_GT(estimate_speedup(timings[5].samples, timings[0].samples).low, 1.02);
  EXPECT_EQ(timings[6].fault, "");
}

}  // namespace
}  // namespace grite::kernels
