#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "grite/base/error.h"
#include "kernels/format/declarations.h"
#include "kernels/format/device_code.h"
#include "tests/support/scratch.h"

namespace grite::kernels {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr const char* kMixedFile = R"cu(#include <torch/extension.h>
#include <vector>
#define DECLARE(name, op) __device__ float do_##name(float a, float b) { return a op b; } void host_##name() {}
#define CALL(f, ...) f(__VA_ARGS__)
DECLARE(add, +)
DECLARE(sub, -)
namespace lib::detail { namespace {
struct Unused { int a; };
typedef struct __align__(8) { float x, y; } Pair;
enum { kLow, kHigh };
} }
using namespace lib::detail;
__device__ Pair operator+(Pair a, Pair b) { return {a.x + b.x, a.y + b.y}; }
__device__ Unused operator+(Unused a, Unused) { return a; }
template <class T, int N = (1 > 0)> struct Traits;
template <> struct Traits<at::Half> { using Wide = float; };
template <> struct Traits<float> {
  __device__ Traits() : wide{0}, other(1) {}
  std::vector<int> to_host() const { return {}; }
  __device__ float get() const;
  float wide, other;
};
__device__ float Traits<float>::get() const { return wide; }
__constant__ float table[2] = {1, 2}, spare[2];
std::vector<float> out;
const int n = atoi(getenv("N"));
const char* text = R"x(} /* )x";
using Step = float (*)(float, float);
#ifdef WIDE
extern "C" __global__ void k(double* out, int n) {
#else
extern "C" __global__ void __launch_bounds__(32) k(float* out, int n) {
#endif
  Step step = do_add;
  out[kHigh] = CALL(step, Traits<float>().get(), (Pair{} + Pair{}).x) + table[n];
}
template __global__ void other<float>(float*);
int main() { k<<<1, 1>>>(nullptr, 0); }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("k", &k); }
)cu";

class SourceLine : public testing::Test {
 protected:
  KernelFile read(const std::string& code, const std::string& lines = "// launch: k<<<1, 1>>>(out)\n",
                  const SourceOptions& options = {}) const {
    test::write_file(folder / "real.cu", code);
    test::write_file(folder / "k.cu", "// source: real.cu\n" + lines);
    return read_kernel_file("k.cu", folder.path(), options);
  }

  static std::vector<std::string> reached(const KernelFile& kernel) {
    std::vector<std::string> names;
    for (const SourceDeclaration& declaration : read_declarations(kernel)) {
      if (declaration.reached && !declaration.names.empty())
        names.push_back(declaration.scope + declaration.names[0]);
    }
    return names;
  }

  test::Scratch folder;
};

TEST_F(SourceLine, OnlyWhatTheLaunchReachesIsTaken) {
  const KernelFile kernel = read(kMixedFile);
  EXPECT_THAT(reached(kernel), ElementsAre("do_add", "lib::detail::Pair", "lib::detail::kLow", "operator",
                                           "Traits", "Traits", "Traits", "table", "Step", "k"));
  EXPECT_THAT(kernel.source, AllOf(HasSubstr("using namespace lib::detail;"), HasSubstr("float* out"),
                                   Not(HasSubstr("to_host")), Not(HasSubstr("#include"))));
}

TEST_F(SourceLine, ADeclarationHasItsBytesAndLine) {
  const KernelFile kernel = read("// one\nint a;\n  __global__ void k() {\n}  // two\n");
  const SourceDeclaration last = read_declarations(kernel).back();
  EXPECT_EQ(kernel.real_text.substr(last.begin, last.end - last.begin), "__global__ void k() {\n}");
  EXPECT_EQ(last.line, 3);
  EXPECT_EQ(last.file, kernel.real_path);
}

TEST_F(SourceLine, HeaderLinesUseTheMacrosConstantsAndTypesOfLocalHeaders) {
  std::filesystem::create_directory(folder / "inc");
  test::write_file(folder / "inc/a.cuh",
                   "#pragma once\n#include \"b.cuh\"\nconstexpr int kRows = TILE / 2;\n");
  test::write_file(folder / "inc/b.cuh",
                   "#ifndef B\n#define B 7\n#include <a.cuh>\ntypedef REAL real;\n"
                   "template <class T> T up(T a, T b) { return (a + b - 1) / b; }\n#endif\n");
  const KernelFile kernel = read("#include <a.cuh>\n__global__ void k() {}",
                                 "// include: inc\n// define: TILE=4\n// define: REAL = double\n"
                                 "// launch: k<<<up(B, kRows), sizeof(real)>>>()\n",
                                 {.defines = {"TILE=16"}});
  Bindings values = kernel.constants;
  values["B"] = 17;
  EXPECT_EQ(kernel.launches[0].grid[0].evaluate(values), 3);
  EXPECT_EQ(kernel.launches[0].block[0].evaluate(values), 8);
  EXPECT_EQ(kernel.headers.size(), 2U);
}

TEST_F(SourceLine, EachPlatformTakesItsOwnBranch) {
  const KernelFile kernel =
      read("__global__ void k() {\n#if __CUDA_ARCH__ >= 900\nhopper();\n#else\nampere();\n#endif\n}");
  EXPECT_THAT(kernel.source, AllOf(HasSubstr("ampere"), Not(HasSubstr("hopper"))));
  EXPECT_THAT(DeviceCode(kernel, {.is_gpu = true, .architecture = 90}).text(), HasSubstr("hopper"));
}

TEST_F(SourceLine, AKernelThatUsesALibraryNamesIt) {
  const KernelFile cub = read("#include <cub/cub.cuh>\n__global__ void k() { cub::Sum sum; }");
  EXPECT_THAT([&] { DeviceCode(cub, {}); }, ThrowsMessage<Error>(HasSubstr("needs a GPU: it uses CUB")));
  EXPECT_THAT(DeviceCode(cub, {.is_gpu = true}).text(), HasSubstr("#include <cub/block/block_reduce.cuh>"));
  const KernelFile torch = read("using Half = at::Half;\n__global__ void k(Half* out) {}");
  EXPECT_THAT([&] { DeviceCode(torch, {.is_gpu = true}); }, ThrowsMessage<Error>(HasSubstr("needs PyTorch")));
}

TEST_F(SourceLine, AWrongLineIsRefusedWithItsPlace) {
  for (const char* line : {"launch: host<<<1, 1>>>()", "launch: absent<<<1, 1>>>()", "source: real.cu",
                           "include: nowhere", "define: 1=2", "defines: A"}) {
    EXPECT_THAT([&] { read("void host() {}\n__global__ void k() {}", fmt::format("// {}\n", line)); },
                ThrowsMessage<Error>(testing::StartsWith("k.cu:2: ")));
  }
  EXPECT_THAT([&] { read("#include \"real.cu\"\n"); }, ThrowsMessage<Error>(HasSubstr("include each other")));
}

TEST_F(SourceLine, AFolderKeepsItsHeaderFilesAndDropsTheirSources) {
  read("__global__ void k() {}");
  test::write_file(folder / "host.cu", "int main() {}");
  test::write_file(folder / "forgot.cu", "// op: relu\n__global__ void k() {}");
  std::vector<std::string> names{"forgot.cu", "host.cu", "k.cu", "real.cu"};
  drop_plain_sources(names, folder.path());
  EXPECT_THAT(names, ElementsAre("forgot.cu", "k.cu"));
}

TEST_F(SourceLine, ADamagedFileIsReadOrRefusedAsBadInput) {
  const KernelFile kernel = read(kMixedFile);
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::string text = kMixedFile;
    for (int cut = 0; cut < 3; ++cut) text.erase(random() % text.size(), random() % 30);
    if (seed % 4 == 0) text.resize(random() % text.size());
    try {
      EXPECT_EQ(with_editable_text(kernel, text).real_text, text) << "seed " << seed;
    } catch (const Error& error) {
      EXPECT_EQ(error.exit(), Exit::bad_input) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace grite::kernels
