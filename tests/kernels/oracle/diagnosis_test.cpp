#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <stdexcept>

#include "kernels/oracle/comparison.h"
#include "kernels/oracle/pace.h"
#include "kernels/oracle/pattern.h"
#include "kernels/oracle/sweep.h"

namespace grite::kernels {
namespace {

/// In 6 rows of 10.
std::string place_of(bool (*is_wrong)(std::size_t row, std::size_t column)) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < 60; ++i) {
    if (is_wrong(i / 10, i % 10)) indices.push_back(i);
  }
  return place_pattern(std::vector<std::int64_t>{2, 3, 10}, indices);
}

std::string values_of(double (*got)(double expected)) {
  std::vector<WrongValue> values;
  for (const double expected : {0.5, -1.25, 3.0, 7.0})
    values.push_back({got(expected), {expected, 1e-6}, expected * 9});
  return value_pattern(values);
}

TEST(Pattern, SaysWhereTheWrongElementsAre) {
  EXPECT_EQ(place_of([](auto, auto column) { return column >= 7; }), "only the last 3 columns");
  EXPECT_EQ(place_of([](auto row, auto) { return row >= 2; }), "only rows from 2 on");
  EXPECT_EQ(place_of([](auto row, auto column) { return row == 1 && column < 2; }),
            "only the first 2 columns, only row 1");
  EXPECT_EQ(place_of([](auto, auto column) { return column % 2 == 1; }), "only columns 1, 3, 5, ...");
  EXPECT_EQ(place_of([](auto row, auto column) { return row == 5 && column > 7; }),
            "only the last 2 elements");
  EXPECT_EQ(place_of([](auto row, auto column) { return row == column; }), "");
}

TEST(Pattern, SaysWhatTheWrongValuesShare) {
  EXPECT_EQ(values_of([](double x) { return 2 * x; }), "all off by a factor of 2");
  EXPECT_EQ(values_of([](double x) { return x - 1; }), "all off by a constant, -1");
  EXPECT_EQ(values_of([](double) { return 0.0; }), "all zero");
  EXPECT_EQ(values_of([](double x) { return 9 * x; }), "all equal to the input");
  EXPECT_EQ(values_of([](double) { return std::nan(""); }), "all NaN");
  EXPECT_EQ(values_of([](double x) { return x * x; }), "");
}

TEST(Comparison, HoldsNanAndInfinityToTheReferenceAndSkipsUnjudgedElements) {
  const std::vector<Expected> expected{{NAN, 0}, {NAN, 0}, {INFINITY, 0}, {INFINITY, 0},
                                       {1, 0.5}, {1, 0.5}, {1, INFINITY}};
  const std::vector<double> got{NAN, 1, INFINITY, -INFINITY, 1.5, NAN, NAN};
  const Comparison found = compare(Element::f16, encoded(Element::f16, got), expected, Filling::nan);
  EXPECT_THAT(found.wrong, testing::ElementsAre(1, 3, 5));
  EXPECT_THAT(found.unwritten, testing::IsEmpty());
  EXPECT_EQ(found.unjudged, 1U);
}

TEST(Comparison, PoisonIsUnwrittenInEveryType) {
  const std::vector<Expected> expected(3, {0.25, 0.5});
  for (const Element element :
       {Element::f32, Element::f16, Element::bf16, Element::f64, Element::i32, Element::u8}) {
    const Comparison found = compare(element, filled(element, 3, Filling::nan), expected, Filling::nan);
    EXPECT_EQ(found.unwritten.size(), 3U) << name_of(element);
    EXPECT_TRUE(found.zeros_would_pass);
  }
}

TEST(Pace, OnlyASlowKernelGetsFewerRowsAndKeepsTheirLength) {
  const KernelFile kernel =
      parse_kernel_file("// launch: k<<<B * S, 256>>>(out)\n// requires: S % 2 == 0", "k.cu", "/k.cu", {});
  const Harness harness(kernel, load_op("relu", "/", {}));
  const Case small{.sizes = {1, 2, 4000}};
  const Case large{.sizes = {8, 10, 4000}};
  Pace pace(harness);
  EXPECT_FALSE(pace.lighter(large));
  pace.record(small, std::chrono::milliseconds(200));
  EXPECT_THAT(pace.lighter(large).value_or(large).sizes, testing::ElementsAre(1, 4, 4000));
  pace.record(small, std::chrono::milliseconds(2));
  EXPECT_FALSE(pace.lighter(large));
}

TEST(Sweep, TheEarliestStopWinsEvenIfItEndsLast) {
  std::atomic<bool> later_has_failed = false;
  const std::size_t stop = sweep(100, 2, [&](std::size_t i) {
    if (i == 3) later_has_failed.wait(false);
    if (i < 5) return i != 3;
    later_has_failed = true;
    later_has_failed.notify_all();
    throw std::runtime_error("later");
  });
  EXPECT_EQ(stop, 3U);
}

}  // namespace
}  // namespace grite::kernels
