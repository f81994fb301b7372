#pragma once

#include <string>
#include <vector>

#include "harness/tables/estimate.h"

namespace grite::harness {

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

}  // namespace grite::harness
