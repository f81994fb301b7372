#include "kernels/study/study.h"

#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "grite/tables/chart.h"
#include "tests/support/checkout.h"

namespace grite::kernels {
namespace {

using testing::HasSubstr;

TEST(Proportion, HasWilsonsInterval) {
  EXPECT_NEAR(proportion(81, 263).low, 0.2553, 1e-4);
  EXPECT_NEAR(proportion(81, 263).high, 0.3662, 1e-4);
  EXPECT_EQ(proportion(0, 20).low, 0);
  EXPECT_NEAR(proportion(0, 20).high, 0.1611, 1e-4);
}

TEST(BarChart, DrawsToScaleAndKeepsTextAsText) {
  const std::string svg = svg_of_bars({{"t", "%", {{"<a>", {{"x", {50, 40, 60}}, {"y", {NAN}}}}}, 100}});
  EXPECT_THAT(svg, HasSubstr("width='125.0'"));
  EXPECT_THAT(svg, HasSubstr("&lt;a&gt;"));
  EXPECT_THAT(svg, testing::Not(HasSubstr("nan")));
}

TEST(Subjects, TakeTheFlagsLabelOverTheCorpussOwn) {
  const test::Scratch folder;
  for (const std::string name : {"a", "a_buggy", "b"}) {
    test::write_file(folder / "data" / name / "meta.json",
                     R"({"name": ")" + name + R"(", "input_names": ["x"],
        "tolerances": {"float16": 0.5}, "op_schema": {"dims": [{"name": "H", "candidates": [2, 9]}]}})");
  }
  const std::vector<std::string> files{"data/a/kernel.py", "data/a_buggy", "data/b/kernel.py", "data/a"};
  const std::vector<LabelledPath> flags{{"data/b/", Label::wrong}};
  const std::vector<Subject> subjects = describe_subjects(files, flags, folder.path());
  ASSERT_EQ(subjects.size(), 3);
  EXPECT_EQ(subjects[0].name, "a");
  EXPECT_EQ(subjects[0].label, Label::correct);
  EXPECT_EQ(subjects[1].label, Label::wrong);
  EXPECT_EQ(subjects[2].label, Label::wrong);
  EXPECT_EQ(subjects[1].tolerances.at(Element::f16), 0.5);
  EXPECT_THAT(subjects[1].sizes.at("H"), testing::ElementsAre(2, 9));
}

TEST(Calibration, IsFittedOnlyOnAnotherSeedOfCorrectKernels) {
  StudyResults results{
      .design = {.tolerance_strategies = {"uniform"}},
      .subjects = {{.name = "good", .label = Label::correct}, {.name = "bad", .label = Label::wrong}},
      .runs = {{.op = "gelu"}, {.op = "gelu"}}};
  const std::vector<Assignment> assignments = assign(results.design, results.subjects);
  ASSERT_EQ(assignments[0].draws.size(), 2);
  ASSERT_EQ(assignments[1].draws.size(), 1);
  const Draw tested = assignments[1].draws[0];
  const Draw fitted = assignments[0].draws[1];
  ASSERT_NE(fitted.seed, tested.seed);
  const auto add = [&](std::size_t kernel, const Draw& draw, double error, Element dtype = Element::f32) {
    results.runs[kernel].cases[draw].push_back({"case", dtype, {.error = error}});
  };
  for (int i = 1; i <= 20; ++i) add(0, fitted, i * 1e-6);
  add(0, fitted, INFINITY);
  for (const double error : {28e-6, 29e-6}) add(0, tested, error);
  for (const double error : {0.0, 5e-5, 1.0}) add(1, tested, error);
  add(1, tested, 1, Element::f16);

  const Json tables = tolerance_tables(results);
  EXPECT_DOUBLE_EQ(tables["tolerances"][0]["calibrated"].get<double>(), 1.5 * 19e-6);
  const Json& hand_set = tables["summary"][0];
  const Json& calibrated = tables["summary"][1];
  EXPECT_EQ(hand_set["wrong_cases"], 3);
  EXPECT_EQ(hand_set["caught"], 1);
  EXPECT_EQ(calibrated["caught"], 2);
  EXPECT_EQ(calibrated["false_alarms"], 1);
  EXPECT_EQ(calibrated["first_failure"], 2);
}

}  // namespace
}  // namespace grite::kernels
