#include "kernels/study/figures.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "grite/tables/chart.h"
#include "grite/tables/csv_table.h"

namespace grite::kernels {
namespace {

/// A group for each strategy, and in it a bar for each judge.
BarChart bars_of(const Json& summary, const std::string& column, BarChart chart, double scale) {
  for (const Json& row : summary) {
    if (row.at(column).is_null()) continue;
    const std::string group = row.value("strategy", "");
    if (chart.groups.empty() || chart.groups.back().label != group) chart.groups.push_back({group});
    const auto scaled = [&](const char* end) { return scale * row.at(column + end).get<double>(); };
    chart.groups.back().bars.push_back({row.at("judge"), {scaled(""), scaled("_low"), scaled("_high")}});
  }
  return chart;
}

std::string svg_of_summary(const Json& summary) {
  const bool is_per_case = summary.front().contains("strategy");
  const std::string unit = is_per_case ? "kernels' cases" : "kernels";
  std::vector<BarChart> charts{
      bars_of(summary, "recall", {"Recall", fmt::format("% of wrong {} failed", unit), {}, 100}, 100),
      bars_of(summary, "false_alarm_rate",
              {"False alarms", fmt::format("% of correct {} failed", unit), {}, 100}, 100)};
  if (is_per_case) {
    charts.push_back(
        bars_of(summary, "first_failure", {"Cases to the first failure", "mean over the kernels caught"}, 1));
  }
  return svg_of_bars(charts);
}

}  // namespace

std::string csv_of_rows(const Json& rows) {
  std::vector<std::string> columns;
  if (!rows.empty()) {
    for (const auto& member : rows.front().items()) columns.push_back(member.key());
  }
  return csv_table(columns, rows);
}

void save_study(const ResultsFolder& folder, const std::string& study, const Json& tables) {
  if (!folder.wanted()) return;
  for (const auto& [name, rows] : tables.items())
    folder.write(name == "summary" ? study + ".csv" : fmt::format("{}-{}.csv", study, name),
                 csv_of_rows(rows));
  folder.write(study + ".svg", svg_of_summary(tables.at("summary")));
}

}  // namespace grite::kernels
