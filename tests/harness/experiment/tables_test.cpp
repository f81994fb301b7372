#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "grite/tables/chart.h"
#include "grite/tables/csv_table.h"

namespace grite::harness {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Estimate, UsesStudentsTForFewSamples) {
  // The standard error is 1 / sqrt(3), and t at 2 degrees of freedom is 4.3027.
  const Estimate three = estimate(std::vector{4.0, 5.0, 6.0});
  EXPECT_DOUBLE_EQ(three.mean, 5);
  EXPECT_NEAR(three.high, 7.4841, 1e-4);
  EXPECT_NEAR(three.low, 2.5159, 1e-4);
  EXPECT_EQ(estimate(std::vector{4.0}).high, 4);
}

TEST(Estimate, APercentileIsOneOfTheSamples) {
  const std::vector samples = {9.0, 1.0, 5.0, 3.0};
  EXPECT_EQ(percentile(samples, 0), 1);
  EXPECT_EQ(percentile(samples, 0.5), 3);
  EXPECT_EQ(percentile(samples, 0.9), 9);
}

TEST(CsvTable, KeepsTextAsTextAndNumbersAsNumbers) {
  const Json rows = Json::parse(R"([{"arm": "=1+1", "rate": -0.33333333, "ok": true}, {"rate": 2}])");
  EXPECT_EQ(csv_table({"arm", "rate", "ok"}, rows), "arm,rate,ok\n\"'=1+1\",-0.333333,true\n,2,\n");
}

TEST(Chart, PlacesPointsOnItsAxes) {
  const std::string svg = svg_of({{.lines = {{"a", {{8, {10, 10, 10}}, {2, {0, 0, 0}}, {4, {5, 5, 5}}}}}}});
  EXPECT_THAT(svg, HasSubstr("M74.0 242.0L240.0 139.0L406.0 36.0"));
}

TEST(Chart, DrawsZerosOnALogarithmicAxisAndEscapesNames) {
  const std::string svg = svg_of({{.lines = {{"<b>&", {{1, {0, -1, 1}}}}}, .log_y = true}, {}});
  EXPECT_THAT(svg, HasSubstr("&lt;b&gt;&amp;"));
  for (const char* wrong : {"<b>", "nan", "inf"}) EXPECT_THAT(svg, Not(HasSubstr(wrong)));
}

}  // namespace
}  // namespace grite::harness
