#include "grite/tables/scatter.h"

#include <gmock/gmock.h>

namespace grite {
namespace {

TEST(Scatter, PointsStandAtTheirValuesAndNamesStayText) {
  const std::string svg =
      svg_of_scatters({{"Title", "x", "y", {{"one", "<a>", -2, 4}, {"two", "b", 2, 0.25}}}});
  // The corners of the plot.
  EXPECT_THAT(svg, testing::HasSubstr("translate(72.0 36.0)"));
  EXPECT_THAT(svg, testing::HasSubstr("translate(416.0 264.0)"));
  EXPECT_THAT(svg, testing::HasSubstr(">1/4<"));
  EXPECT_THAT(svg, testing::HasSubstr("<title>&#60;a&#62;</title>"));
}

}  // namespace
}  // namespace grite
