#include <fmt/format.h>
#include <gtest/gtest.h>

#include "grite/base/error.h"
#include "tests/support/checkout.h"
#include "tests/support/matchers.h"

namespace grite::test {
namespace {

class KernelGate : public testing::Test {
 protected:
  void SetUp() override {
    write("old.cu", "0.01f", "0");
    if (const Reply reply = here.grite({"kernel", "gate", "old.cu", "absent.cu"});
        testing::Value(reply, Exits(Exit::environment))) {
      EXPECT_THAT(reply.error.dump(), testing::HasSubstr("pip install"));
      GTEST_SKIP() << "no NVRTC";
    }
  }

  void write(const std::string& name, const std::string& slope, const std::string& shared) const {
    write_file(folder / name, fmt::format(R"(// op: leaky_relu
// launch: k<<<(B * S * H + 63) / 64, 64, {}>>>(input, out, B * S * H)
__global__ void k(const float* x, float* y, int n) {{
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) y[i] = x[i] > 0 ? x[i] : {} * x[i];
}}
)",
                                          shared, slope));
  }

  Scratch folder;
  const Checkout here = Checkout(folder.path()).with("GRITE_CACHE", folder / "cache");
};

TEST_F(KernelGate, GrowthPastItsAllowanceExitsSeven) {
  write("new.cu", "0.01f", "2048");
  const Reply failed = here.grite({"kernel", "gate", "old.cu", "new.cu"});
  ASSERT_THAT(failed, Exits(Exit::check_failed));
  EXPECT_EQ(failed.error.at("details").at("regressions"), Json::array({"shared_bytes"}));
  EXPECT_EQ(failed.error.at("details").at("kernels").at(0).at("delta").at("shared_bytes"), 2048);
  const Reply allowed = here.grite({"kernel", "gate", "old.cu", "new.cu", "--shared", "2048"});
  ASSERT_THAT(allowed, Exits(0));
  EXPECT_EQ(allowed.data.at("change"), "constants only");
  EXPECT_THAT(here.grite({"kernel", "gate", "new.cu", "old.cu"}), Exits(0));
}

TEST_F(KernelGate, ABrokenNewFileFailsAndAnyOtherMistakeIsBadInput) {
  write("broken.cu", "unknown", "0");
  EXPECT_THAT(here.grite({"kernel", "gate", "old.cu", "broken.cu"}), Exits(Exit::check_failed));
  EXPECT_THAT(here.grite({"kernel", "gate", "broken.cu", "old.cu"}), Exits(Exit::bad_input));
  for (const char* option : {"--arch=sm_91", "--arch=hopper", "--spills=some"})
    EXPECT_THAT(here.grite({"kernel", "gate", "old.cu", "old.cu", option}), Exits(Exit::bad_input)) << option;
  write_file(folder / "new.py", "# op: leaky_relu\n");
  EXPECT_THAT(here.grite({"kernel", "gate", "old.cu", "new.py"}), Fails(Exit::bad_input, "a Python kernel"));
  EXPECT_THAT(here.grite({"kernel", "study", "static", "old.cu"}), Exits(Exit::bad_input));
  EXPECT_THAT(here.grite({"kernel", "study", "static", "."}), Exits(Exit::bad_input));
}

TEST_F(KernelGate, AStudyWithoutAGpuGivesTheStaticHalf) {
  write("wrong.cu", "0.1f", "0");
  write("roomy.cu", "0.01f", "2048");
  write_file(folder / "manifest.json", R"({"kernels": [
    {"file": "wrong.cu", "verdict": "mismatch", "mend": {"replace": "0.1f", "with": "0.01f"}},
    {"file": "old.cu", "verdict": "pass"}, {"file": "roomy.cu", "verdict": "pass"}]})");
  const Reply reply =
      here.with("CUDA_VISIBLE_DEVICES", "-1").grite({"kernel", "study", "static", ".", "--out", "out"});
  ASSERT_THAT(reply, Exits(0));
  EXPECT_TRUE(reply.data.at("device").is_null());
  EXPECT_EQ(reply.data.at("summary").back().at("pairs"), 2);
  EXPECT_EQ(reply.data.at("summary").back().at("gate_fails"), 1);
  const std::string table = read_file(folder / "out/static_pairs.csv");
  EXPECT_THAT(table, testing::HasSubstr(R"("./wrong.cu, mended","./wrong.cu","constants only","pass")"));
  EXPECT_THAT(table, testing::HasSubstr(R"("./old.cu","./roomy.cu","constants only","fail")"));
}

}  // namespace
}  // namespace grite::test
