#include "kernels/commands/bench_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/tables/chart.h"
#include "grite/tables/csv_table.h"
#include "kernels/commands/report.h"

namespace grite::kernels {
namespace {

constexpr double kGiga = 1e9;
constexpr double kWholePercent = 100;

bool has_time(const Json& timing) {
  return timing.at("verdict") == "pass";
}

Json encode_time(const Timetable& measured, const Timing& timing, const Timing& first) {
  const double seconds = timing.microseconds.median * 1e-6;
  const auto speedup = estimate_speedup(first.samples, timing.samples);
  return {{"microseconds", timing.microseconds.median},
          {"microseconds_low", timing.microseconds.low},
          {"microseconds_high", timing.microseconds.high},
          {"rounds", timing.samples.size()},
          {"gb_per_s", measured.bytes / seconds / kGiga},
          {"gflop_per_s", measured.flops / seconds / kGiga},
          {"peak_gb_per_s", measured.peaks.bytes_per_second / kGiga},
          {"peak_gflop_per_s", measured.peaks.flops_per_second / kGiga},
          {"bound", timing.bandwidth_share >= timing.arithmetic_share ? "bandwidth" : "arithmetic"},
          {"share", std::max(timing.bandwidth_share, timing.arithmetic_share)},
          {"speedup", speedup.median},
          {"speedup_low", speedup.low},
          {"speedup_high", speedup.high},
          {"as_written", timing.as_written}};
}

/// `softmax in f32 at B=8, S=1024, H=4096`
std::string heading_of(const Json& timing) {
  return fmt::format("{} in {} at {}", timing.at("op").get<std::string>(),
                     timing.at("dtype").get<std::string>(), timing.at("shape").get<std::string>());
}

void render_time(const Json& timing, bool is_first, Page& page) {
  const auto number = [&](const char* name) { return timing.at(name).get<double>(); };
  const bool moves_bytes = timing.at("bound") == "bandwidth";
  const char* unit = moves_bytes ? "GB/s" : "GFLOP/s";
  std::string remark;
  if (!is_first) {
    remark = fmt::format("{:.3f}x the first ({:.3f} to {:.3f})", number("speedup"), number("speedup_low"),
                         number("speedup_high"));
  }
  page.row({{{timing.at("file"), Style::bold}},
            {{fmt::format("{:9.1f} µs", number("microseconds"))}},
            {{fmt::format("({:.1f} to {:.1f})", number("microseconds_low"), number("microseconds_high")),
              Style::dim}},
            {{fmt::format("{:6.0f} {}", number(moves_bytes ? "gb_per_s" : "gflop_per_s"), unit)}},
            {{fmt::format("{:5.1f}% of {:.0f}", kWholePercent * number("share"),
                          number(moves_bytes ? "peak_gb_per_s" : "peak_gflop_per_s"))}},
            {{remark}},
            {{timing.at("as_written") ? "" : "without its launch bounds", Style::warning}}},
           2);
}

}  // namespace

Json encode_timings(const Timetable& measured, std::span<const std::string> files) {
  const auto first = std::ranges::find(measured.timings, "", &Timing::fault);
  Json timings = Json::array();
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Timing& timing = measured.timings.at(i);
    Json json{{"verdict", timing.fault.empty() ? "pass" : "fail"},
              {"file", files[i]},
              {"op", measured.op},
              {"dtype", name_of(measured.dtype)},
              {"shape", measured.shape},
              {"device", measured.device}};
    if (timing.fault.empty())
      json.update(encode_time(measured, timing, *first));
    else
      json["message"] = quoted_safely(timing.fault);
    timings.push_back(std::move(json));
  }
  return timings;
}

std::string timings_csv(const Json& timings) {
  return csv_table({"file", "op", "dtype", "shape", "verdict", "microseconds", "microseconds_low",
                    "microseconds_high", "rounds", "gb_per_s", "gflop_per_s", "peak_gb_per_s",
                    "peak_gflop_per_s", "bound", "share", "speedup", "speedup_low", "speedup_high", "device"},
                   timings);
}

std::string timings_svg(const Json& timings) {
  std::vector<BarChart> charts;
  for (const Json& timing : timings) {
    if (!has_time(timing)) continue;
    const std::string title =
        fmt::format("{} at {}", timing.at("op").get<std::string>(), timing.at("shape").get<std::string>());
    auto chart = std::ranges::find(charts, title, &BarChart::title);
    if (chart == charts.end())
      chart = charts.insert(chart, {title, "% of the measured peak", {}, kWholePercent});
    const std::string file = timing.at("file");
    auto group = std::ranges::find(chart->groups, file, &BarChart::Group::label);
    if (group == chart->groups.end()) group = chart->groups.insert(group, {file, {}});
    const auto percent_at = [&](const char* time) {
      return kWholePercent * timing.at("share").get<double>() * timing.at("microseconds").get<double>() /
             timing.at(time).get<double>();
    };
    group->bars.push_back(
        {timing.at("dtype"),
         {percent_at("microseconds"), percent_at("microseconds_high"), percent_at("microseconds_low")}});
  }
  return svg_of_bars(charts);
}

void render_bench(const Json& data, Page& page) {
  if (!data.contains("timings")) return;
  if (!data.at("device").is_null())
    page.line({{data.at("device"), Style::bold}, {": medians, with 99% intervals", Style::dim}});
  std::string heading;
  for (const Json& timing : data.at("timings")) {
    if (!has_time(timing)) continue;
    const bool is_first = std::exchange(heading, heading_of(timing)) != heading_of(timing);
    if (is_first) page.line({{heading}});
    render_time(timing, is_first, page);
  }
  for (const Json& timing : data.at("timings")) {
    if (has_time(timing)) continue;
    page.line({{"FAIL ", Style::bad}, {timing.at("file"), Style::bold}, {": " + heading_of(timing)}});
    page.paragraph(timing.at("message").get<std::string>(), 2);
  }
  render_verdicts({{"results", data.at("refused")}}, page);
  for (const Json& file : data.at("files")) page.note({"wrote", Style::dim}, file.get<std::string>());
}

}  // namespace grite::kernels
