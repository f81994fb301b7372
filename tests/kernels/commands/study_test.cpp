#include <fmt/format.h>
#include <gtest/gtest.h>

#include "grite/base/error.h"
#include "tests/support/checkout.h"
#include "tests/support/matchers.h"

namespace grite::test {
namespace {

class KernelStudy : public testing::Test {
 protected:
  KernelStudy() { write("good/sound.cu", "x[i] > 0 ? x[i] : 0.01f * x[i]"); }

  /// A leaky relu over few rows, in which element `i` is `value`.
  void write(const std::string& name, const std::string& value) const {
    write_file(folder / name, fmt::format(R"(// op: leaky_relu
// requires: B * S <= 8
// launch: k<<<1, 32>>>(input, out, B * S * H, H)
__global__ void k(const float* x, float* y, int n, int width) {{
  for (int i = threadIdx.x; i < n; i += 32) y[i] = {};
}}
)",
                                          value));
  }

  Reply study(Args args) const {
    args.insert(args.begin(), {"kernel", "study"});
    args.insert(args.end(), {"--backend", "cpu", "--cases", "20"});
    return here.grite(args);
  }

  /// The one row that has all the members of `key`.
  static Json row_with(const Json& rows, const Json& key) {
    for (const Json& row : rows) {
      Json merged = row;
      merged.update(key);
      if (merged == row) return row;
    }
    throw std::runtime_error("no row has " + key.dump());
  }

  Scratch folder;
  const Checkout here = Checkout(folder.path()).with("GRITE_CACHE", folder / "cache");
};

TEST_F(KernelStudy, TellsTheJudgesApartAndLabelsChangeNoJudgement) {
  write("bad/odd.cu", "x[i] > 0 || width % 2 == 1 ? x[i] : 0.01f * x[i]");
  write("bad/slight.cu", "x[i] > 0 ? x[i] : 0.0100003f * x[i]");
  write("bad/stray.cu", "x[i + 1]");
  const Reply reply = study({"--correct", "good", "--wrong", "bad", "--out", "results"});
  ASSERT_THAT(reply, Exits(Exit::ok));
  const Json& data = reply.data;

  EXPECT_EQ(row_with(data["oracle"]["kernels"], {{"kernel", "bad/odd.cu"}})["allclose"], "pass");
  EXPECT_EQ(row_with(data["oracle"]["summary"], {{"judge", "oracle"}})["kernels_caught"], 3);
  const auto slight = [&](const char* judge) {
    const Json key{{"kernel", "bad/slight.cu"}, {"strategy", "uniform"}, {"judge", judge}};
    return row_with(data["tolerance"]["kernels"], key)["failed"].get<int>();
  };
  EXPECT_EQ(slight("hand-set"), 0);
  EXPECT_GT(slight("calibrated"), 10);
  EXPECT_GE(slight("derived"), slight("calibrated"));
  const Json& summary = data["strategies"]["summary"];
  EXPECT_GT(row_with(summary, {{"strategy", "adversarial"}, {"judge", "hand-set"}})["false_alarms"], 10);
  EXPECT_EQ(row_with(summary, {{"strategy", "regular"}, {"judge", "derived"}})["kernels_caught"], 1);
  EXPECT_TRUE(row_with(summary, {{"strategy", "f16_only"}})["recall"].is_null());
  EXPECT_EQ(data["disputed"], Json::array());
  EXPECT_EQ(row_with(data["left_out"], {{"kernel", "bad/stray.cu"}})["fault"], "out_of_bounds");
  EXPECT_THAT(read_file(folder / "results/strategies.csv"), testing::StartsWith("strategy,judge,"));
  EXPECT_THAT(read_file(folder / "results/tolerance.svg"), testing::HasSubstr("calibrated"));

  write_file(folder / "manifest.json", R"({"kernels": [{"file": "good/sound.cu", "verdict": "fail"},
                                                       {"file": "bad/odd.cu", "verdict": "pass"}]})");
  const Json swapped = study({"strategies", "good", "bad"}).data;
  Json rows = swapped["strategies"]["kernels"];
  ASSERT_EQ(rows.size(), data["strategies"]["kernels"].size());
  for (Json& row : rows) {
    row.erase("label");
    EXPECT_NO_THROW(row_with(data["strategies"]["kernels"], row));
  }
  EXPECT_EQ(row_with(swapped["disputed"], {{"kernel", "bad/odd.cu"}})["fault"], "mismatch");
  const std::string test =
      row_with(rows, {{"kernel", "bad/odd.cu"}, {"strategy", "nan_injected"}, {"judge", "derived"}})["case"];
  EXPECT_THAT(here.grite({"kernel", "replay", "bad/odd.cu", "--backend", "cpu", "--case", test}),
              Exits(Exit::check_failed));

  const auto verify = [&](const char* strategy) {
    return here.grite({"kernel", "verify", "bad/odd.cu", "--backend", "cpu", "--strategy", strategy});
  };
  EXPECT_THAT(verify("regular"), Exits(Exit::ok));
  EXPECT_THAT(verify("boundary"), Exits(Exit::check_failed));
  EXPECT_THAT(verify("f16_only"), Exits(Exit::bad_input));
}

TEST_F(KernelStudy, RefusesWhatItCannotUseBeforeItRunsAnything) {
  EXPECT_THAT(study({"tolerance", "good"}), Exits(Exit::bad_input));
  EXPECT_THAT(study({"tolerances"}), Exits(Exit::bad_input));
  EXPECT_THAT(study({"--correct", "good", "--wrong", "good"}), Exits(Exit::bad_input));
  for (const char* manifest : {"", R"({"kernels": [)", R"({"kernels": [{"file": "sound.cu"}]})",
                               R"({"kernels": [{"file": "sound.cu", "verdict": "fine"}]})"}) {
    write_file(folder / "good/manifest.json", manifest);
    const Reply reply = study({"good"});
    ASSERT_THAT(reply, Exits(Exit::bad_input)) << manifest;
    EXPECT_THAT(reply.error.at("message").get<std::string>(), testing::HasSubstr("manifest.json"));
  }
}

}  // namespace
}  // namespace grite::test
