#pragma once

#include <string>
#include <vector>

namespace grite {

/// Changes of two quantities: a difference on a linear x axis, against a ratio on a logarithmic y axis.
/// Darker lines mark no change.
struct Scatter {
  struct Point {
    std::string series;
    /// Shown when the pointer rests on it.
    std::string name;
    double x = 0;
    /// Above 0.
    double y = 1;
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Point> points;
};

/// The charts side by side, with one legend. Each series has a colour and a shape of its own.
std::string svg_of_scatters(const std::vector<Scatter>& charts);

}  // namespace grite
