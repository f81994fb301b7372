#include "grite/tables/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "grite/commands/display.h"

namespace grite {
namespace {

constexpr double kPanelWidth = 440;
constexpr double kPanelHeight = 290;
constexpr double kLegendRow = 24;
constexpr double kPlotLeft = 64;
constexpr double kPlotRight = kPanelWidth - 24;
constexpr double kPlotTop = 36;
constexpr double kPlotBottom = kPanelHeight - 48;
constexpr double kBarPitch = 14;
constexpr double kGroupGap = 8;
constexpr double kLetterWidth = 7;
constexpr double kBarsWidth = 250;
/// Beside the longest bar, for its value.
constexpr double kValueRoom = 56;

struct Pen {
  std::string_view colour;
  std::string_view dashes;
};

/// Okabe and Ito's colours, which stay apart in colour blindness.
constexpr std::array<Pen, 7> kPens = {{{"#d55e00", "none"},
                                       {"#e69f00", "8 4"},
                                       {"#009e73", "2 3"},
                                       {"#0072b2", "none"},
                                       {"#cc79a7", "10 3 2 3"},
                                       {"#56b4e9", "4 4"},
                                       {"#444444", "1 4"}}};

/// Bars have no dashes, so neighbours differ more in colour, and the light ones that show a whisker come
/// first.
constexpr std::array<std::size_t, kPens.size()> kBarPens{1, 5, 2, 4, 0, 3, 6};

std::string xml_text(std::string_view raw) {
  std::string text;
  for (const char c : printable(raw))
    text += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string{c};
  return text;
}

/// Maps values between its first and last tick to pixels.
struct Axis {
  std::vector<double> ticks;
  bool logarithmic = false;
  double start = 0;
  double end = 0;

  double pixel(double value) const {
    if (ticks.front() == ticks.back()) return (start + end) / 2;
    const auto scaled = [&](double v) { return logarithmic ? std::log(v) : v; };
    const double from = scaled(ticks.front());
    const double at = scaled(std::clamp(value, ticks.front(), ticks.back()));
    return start + (end - start) * (at - from) / (scaled(ticks.back()) - from);
  }
};

Axis x_axis(const Chart& chart) {
  std::set<double> xs;
  for (const Chart::Line& line : chart.lines) {
    for (const Chart::Point& point : line.points) xs.insert(point.x);
  }
  if (xs.empty()) xs.insert(1);
  return {{xs.begin(), xs.end()}, true, kPlotLeft + 10, kPlotRight - 10};
}

/// About five steps of 1, 2 or 5 times a power of ten.
std::vector<double> linear_ticks(double most) {
  const double unit = std::pow(10, std::floor(std::log10(most / 5)));
  const double rough = most / 5 / unit;
  const double step = unit * (rough <= 1 ? 1 : rough <= 2 ? 2 : rough <= 5 ? 5 : 10);
  std::vector<double> ticks = {0};
  while (ticks.back() < most) ticks.push_back(step * static_cast<double>(ticks.size()));
  return ticks;
}

std::vector<double> decades(double least, double most) {
  std::vector<double> ticks = {std::pow(10, std::floor(std::log10(least)))};
  while (ticks.size() < 2 || ticks.back() < most) ticks.push_back(ticks.back() * 10);
  return ticks;
}

Axis y_axis(const Chart& chart) {
  std::set<double> ys;
  for (const Chart::Line& line : chart.lines) {
    for (const Chart::Point& point : line.points) {
      if (point.y.mean > 0) ys.insert({point.y.mean, std::max(point.y.mean, point.y.high)});
    }
  }
  if (ys.empty()) ys.insert(1);
  return {chart.log_y ? decades(*ys.begin(), *ys.rbegin()) : linear_ticks(*ys.rbegin()), chart.log_y,
          kPlotBottom, kPlotTop};
}

std::string label_at(double x, double y, std::string_view text, std::string_view more = {}) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, more, xml_text(text));
}

std::string stroke(std::string_view path, const Pen& pen) {
  return fmt::format("<path d='{}' fill='none' stroke='{}' stroke-width='2' stroke-dasharray='{}'/>\n", path,
                     pen.colour, pen.dashes);
}

std::string block(double left, double top, double width, const Pen& pen) {
  return fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{}' fill='{}'/>\n", left, top, width,
                     kBarPitch - 2, pen.colour);
}

std::string draw_frame(const Chart& chart, const Axis& x, const Axis& y) {
  const double middle = (kPlotLeft + kPlotRight) / 2;
  std::string svg = label_at(middle, 20, chart.title, "font-weight='bold' font-size='14'") +
                    label_at(middle, kPanelHeight - 12, chart.x_label) +
                    label_at(-(kPlotTop + kPlotBottom) / 2, 16, chart.y_label, "transform='rotate(-90)'");
  for (const double tick : y.ticks) {
    svg += fmt::format("<path d='M{} {:.1f}H{}' stroke='#ddd'/>\n", kPlotLeft, y.pixel(tick), kPlotRight);
    svg += label_at(kPlotLeft - 6, y.pixel(tick) + 4, fmt::format("{:g}", tick), "text-anchor='end'");
  }
  for (const double tick : x.ticks)
    svg += label_at(x.pixel(tick), kPlotBottom + 17, fmt::format("{:g}", tick));
  return svg;
}

std::string draw_line(Chart::Line line, const Pen& pen, const Axis& x, const Axis& y) {
  std::ranges::sort(line.points, {}, &Chart::Point::x);
  std::string path;
  std::string marks;
  for (const auto& [at, value] : line.points) {
    const double left = x.pixel(at);
    path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', left, y.pixel(value.mean));
    if (value.low < value.high) {
      marks += fmt::format("<path d='M{:.1f} {:.1f}h6m-3 0V{:.1f}m-3 0h6' fill='none' stroke='{}'/>\n",
                           left - 3, y.pixel(value.low), y.pixel(value.high), pen.colour);
    }
    marks +=
        fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'><title>{}: {:.3g}</title></circle>\n",
                    left, y.pixel(value.mean), pen.colour, xml_text(line.name), value.mean);
  }
  return stroke(path, pen) + marks;
}

class Legend {
 public:
  explicit Legend(bool of_bars = false) : of_bars_(of_bars) {}

  const Pen& pen(const std::string& name) {
    if (std::ranges::find(names_, name) == names_.end()) names_.push_back(name);
    const std::size_t turn = (std::ranges::find(names_, name) - names_.begin()) % kPens.size();
    return kPens[of_bars_ ? kBarPens[turn] : turn];
  }

  /// Starts at `bottom`, and moves that down past its rows.
  std::string draw(double width, double& bottom) {
    std::string svg;
    double left = width;
    for (const std::string& name : names_) {
      const double room = 56 + kLetterWidth * static_cast<double>(name.size());
      if (left + room > width) {
        left = kPlotLeft;
        bottom += kLegendRow;
      }
      svg += of_bars_ ? block(left, bottom - 20, 30, pen(name))
                      : stroke(fmt::format("M{} {}h30", left, bottom - 14), pen(name));
      svg += label_at(left + 36, bottom - 10, name, "text-anchor='start'");
      left += room;
    }
    return svg;
  }

 private:
  bool of_bars_;
  std::vector<std::string> names_;
};

std::string picture(double width, double height, const std::string& body) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12' text-anchor='middle' fill='#222'>\n"
      "<rect width='{0}' height='{1}' fill='#fff'/>\n{2}</svg>\n",
      width, height, body);
}

Axis bar_axis(const BarChart& chart, double left) {
  double most = chart.reach;
  for (const BarChart::Group& group : chart.groups) {
    for (const auto& [series, value] : group.bars) {
      if (std::isfinite(value.mean + value.high)) most = std::max({most, value.mean, value.high});
    }
  }
  return {linear_ticks(most > 0 ? most : 1), false, left, left + kBarsWidth};
}

std::string draw_bar(const Estimate& value, double top, const Pen& pen, const Axis& x) {
  if (!std::isfinite(value.mean)) return {};
  std::string svg = block(x.start, top, x.pixel(value.mean) - x.start, pen);
  if (value.low < value.high) {
    svg += fmt::format("<path d='M{:.1f} {:.1f}v6m0 -3H{:.1f}m0 -3v6' fill='none' stroke='#222'/>\n",
                       x.pixel(value.low), top + 3, x.pixel(value.high));
  }
  const std::string text =
      value.mean < 100 ? fmt::format("{:.3g}", value.mean) : fmt::format("{:.0f}", value.mean);
  return svg + label_at(x.pixel(std::max(value.mean, value.high)) + 4, top + 10, text,
                        "text-anchor='start' font-size='10'");
}

/// Bars start at `left`. Sets `height` to the panel's.
std::string draw_bars(const BarChart& chart, double left, Legend& legend, double& height) {
  const Axis x = bar_axis(chart, left);
  std::string bars;
  double top = kPlotTop;
  for (const BarChart::Group& group : chart.groups) {
    const double extent = kBarPitch * static_cast<double>(std::max<std::size_t>(group.bars.size(), 1));
    bars += label_at(left - 6, top + extent / 2 + 3, group.label, "text-anchor='end'");
    double at = top;
    for (const auto& [series, value] : group.bars) {
      bars += draw_bar(value, at, legend.pen(series), x);
      at += kBarPitch;
    }
    top += extent + kGroupGap;
  }
  const double middle = left + kBarsWidth / 2;
  std::string svg = label_at(middle, 20, chart.title, "font-weight='bold' font-size='14'") +
                    label_at(middle, top + 30, chart.value_label);
  for (const double tick : x.ticks) {
    svg += fmt::format("<path d='M{:.1f} {}V{}' stroke='#ddd'/>\n", x.pixel(tick), kPlotTop - 4, top);
    svg += label_at(x.pixel(tick), top + 13, fmt::format("{:g}", tick));
  }
  height = top + 42;
  return svg + bars;
}

}  // namespace

std::string svg_of(const std::vector<Chart>& charts) {
  Legend legend;
  std::string body;
  double height = 0;
  for (std::size_t i = 0; i < charts.size(); ++i) {
    const Chart& chart = charts[i];
    const Axis x = x_axis(chart);
    const Axis y = y_axis(chart);
    const bool starts_row = i % 2 == 0;
    if (starts_row) height += kPanelHeight;
    body += fmt::format("<g transform='translate({} {})'>\n", starts_row ? 0 : kPanelWidth,
                        height - kPanelHeight);
    body += draw_frame(chart, x, y);
    for (const Chart::Line& line : chart.lines) body += draw_line(line, legend.pen(line.name), x, y);
    body += "</g>\n";
  }
  const double width = charts.size() > 1 ? 2 * kPanelWidth : kPanelWidth;
  body += legend.draw(width, height);
  return picture(width, height, body);
}

std::string svg_of_bars(const std::vector<BarChart>& charts) {
  std::size_t letters = 0;
  for (const BarChart& chart : charts) {
    for (const BarChart::Group& group : chart.groups) letters = std::max(letters, group.label.size());
  }
  const double left = std::max(kPlotLeft, 16 + kLetterWidth * static_cast<double>(letters));
  const double panel = left + kBarsWidth + kValueRoom;
  Legend legend(true);
  std::string body;
  double row_top = 0;
  double bottom = 0;
  for (std::size_t i = 0; i < charts.size(); ++i) {
    if (i % 2 == 0) row_top = bottom;
    double height = 0;
    body += fmt::format("<g transform='translate({} {})'>\n{}</g>\n", i % 2 == 0 ? 0 : panel, row_top,
                        draw_bars(charts[i], left, legend, height));
    bottom = std::max(bottom, row_top + height);
  }
  const double width = charts.size() > 1 ? 2 * panel : panel;
  body += legend.draw(width, bottom);
  return picture(width, bottom, body);
}

}  // namespace grite
