#pragma once

#include <string>
#include <vector>

#include "grite/tables/estimate.h"

namespace grite {

/// Lines over a logarithmic x axis, which has a tick at each x that occurs.
struct Chart {
  struct Point {
    /// Above 0.
    double x = 0;
    /// An interval is drawn as a whisker, and cut off at the axis.
    Estimate y;
  };
  struct Line {
    std::string name;
    std::vector<Point> points;
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Line> lines;
  /// Otherwise y is linear, from 0.
  bool log_y = false;
};

/// The charts as one picture, two to a row, with one legend: lines of one name look alike in all. Colour is
/// not all that tells them apart.
std::string svg_of(const std::vector<Chart>& charts);

/// Horizontal bars from 0, in groups: a group for each label, and in it a bar for each series.
struct BarChart {
  struct Bar {
    std::string series;
    /// At least 0. An interval is drawn as a whisker.
    Estimate value;
  };
  struct Group {
    std::string label;
    std::vector<Bar> bars;
  };

  std::string title;
  std::string value_label;
  std::vector<Group> groups;
  /// The axis reaches at least this far, such as 100 for shares in percent.
  double reach = 0;
};

/// The charts as one picture, two to a row, with one legend. Each bar has its value written beside it.
std::string svg_of_bars(const std::vector<BarChart>& charts);

}  // namespace grite
