#include "grite/tables/scatter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "grite/commands/display.h"

namespace grite {
namespace {

constexpr double kScatterWidth = 440;
constexpr double kScatterHeight = 340;

/// Outlines around the origin, in Okabe and Ito's colours.
constexpr std::array<std::string_view, 3> kMarks{"stroke='#d55e00' d='M-4 -4l8 8m0 -8l-8 8'",
                                                 "stroke='#0072b2' d='M-4 0a4 4 0 1 0 8 0a4 4 0 1 0 -8 0'",
                                                 "stroke='#009e73' d='M-4 4h8l-4 -8z'"};

std::string escaped_for_svg(std::string_view raw) {
  std::string text;
  for (const char c : printable(raw))
    text += c == '&' || c == '<' || c == '>' ? fmt::format("&#{};", int{c}) : std::string{c};
  return text;
}

std::string caption(double x, double y, std::string_view text, std::string_view more = {}) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, more, escaped_for_svg(text));
}

std::string mark(double x, double y, std::size_t series, std::string_view name) {
  return fmt::format(
      "<path transform='translate({:.1f} {:.1f})' fill='none' stroke-width='1.5' "
      "{}><title>{}</title></path>\n",
      x, y, kMarks.at(series % kMarks.size()), escaped_for_svg(name));
}

/// Whole steps that cover 0 and all `values`, from the pixel `start` to `end`.
struct Ruler {
  Ruler(std::vector<double> values, double from, double to) : start(from), end(to) {
    values.insert(values.end(), {-1, 1});
    const auto [least, most] = std::ranges::minmax(values);
    for (int i = 0; (most - least) / step > 7; ++i) step *= i % 3 == 1 ? 2.5 : 2;
    first = static_cast<int>(std::floor(least / step));
    last = static_cast<int>(std::ceil(most / step));
  }

  double pixel(double value) const {
    return start + ((end - start) * (value / step - first) / (last - first));
  }

  double start;
  double end;
  double step = 1;
  int first = 0;
  int last = 0;
};

std::string draw_scatter(const Scatter& chart, std::vector<std::string>& series) {
  std::vector<double> xs;
  std::vector<double> doublings;
  for (const Scatter::Point& point : chart.points) {
    xs.push_back(point.x);
    doublings.push_back(std::log2(point.y));
  }
  const Ruler x(xs, 72, kScatterWidth - 24);
  const Ruler y(doublings, kScatterHeight - 76, 36);
  const double middle = (x.start + x.end) / 2;
  std::string svg = caption(middle, 20, chart.title, "font-weight='bold' font-size='14'") +
                    caption(middle, y.start + 36, chart.x_label) +
                    caption(-(y.start + y.end) / 2, 16, chart.y_label, "transform='rotate(-90)'");
  const auto shade = [](int tick) { return tick == 0 ? "#888" : "#ddd"; };
  for (int tick = x.first; tick <= x.last; ++tick) {
    const double at = x.pixel(tick * x.step);
    svg += fmt::format("<path d='M{:.1f} {}V{}' stroke='{}'/>\n", at, y.start, y.end, shade(tick));
    svg += caption(at, y.start + 17, fmt::format("{:g}", tick * x.step));
  }
  for (int tick = y.first; tick <= y.last; ++tick) {
    const double at = y.pixel(tick * y.step);
    svg += fmt::format("<path d='M{} {:.1f}H{}' stroke='{}'/>\n", x.start, at, x.end, shade(tick));
    svg += caption(x.start - 6, at + 4,
                   fmt::format("{}{:g}", tick < 0 ? "1/" : "", std::exp2(std::abs(tick) * y.step)),
                   "text-anchor='end'");
  }
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const Scatter::Point& point = chart.points[i];
    const auto index = static_cast<std::size_t>(std::ranges::find(series, point.series) - series.begin());
    if (index == series.size()) series.push_back(point.series);
    svg += mark(x.pixel(xs[i]), y.pixel(doublings[i]), index, point.name);
  }
  return svg;
}

}  // namespace

std::string svg_of_scatters(const std::vector<Scatter>& charts) {
  std::vector<std::string> series;
  std::string body;
  double width = 0;
  for (const Scatter& chart : charts) {
    body += fmt::format("<g transform='translate({} 0)'>\n{}</g>\n", width, draw_scatter(chart, series));
    width += kScatterWidth;
  }
  double left = 76;
  for (std::size_t i = 0; i < series.size(); ++i) {
    body += mark(left, kScatterHeight - 16, i, series[i]) +
            caption(left + 12, kScatterHeight - 12, series[i], "text-anchor='start'");
    left += 40 + (7 * static_cast<double>(series[i].size()));
  }
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12' text-anchor='middle' fill='#222'>\n"
      "<rect width='{0}' height='{1}' fill='#fff'/>\n{2}</svg>\n",
      width, kScatterHeight, body);
}

}  // namespace grite
