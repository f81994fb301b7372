#include "harness/scale/figures.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/tables/chart.h"
#include "grite/tables/csv_table.h"

namespace grite::harness {
namespace {

RequestCosts pooled(std::span<const FleetCosts> runs, RequestCosts FleetCosts::*kind) {
  RequestCosts all;
  for (const FleetCosts& run : runs) {
    const RequestCosts& costs = run.*kind;
    all.waits.insert(all.waits.end(), costs.waits.begin(), costs.waits.end());
    all.pushes += costs.pushes;
    all.fetches += costs.fetches;
    all.gave_up += costs.gave_up;
  }
  return all;
}

double per_request(std::int64_t count, const RequestCosts& costs) {
  return static_cast<double>(count) / static_cast<double>(costs.waits.size());
}

Chart chart_of_column(const Json& rows, const std::string& column, Chart chart) {
  chart.x_label = "agents";
  for (const Json& row : rows) {
    const std::string load = row.at("load");
    if (chart.lines.empty() || chart.lines.back().name != load) chart.lines.push_back({load});
    const double value = row.at(column);
    chart.lines.back().points.push_back(
        {row.at("agents"), {value, row.value(column + "_low", value), row.value(column + "_high", value)}});
  }
  return chart;
}

}  // namespace

Json scale_row(const FleetPlan& plan, std::span<const FleetCosts> runs) {
  const RequestCosts claims = pooled(runs, &FleetCosts::claims);
  const RequestCosts closes = pooled(runs, &FleetCosts::closes);
  std::vector<double> pushes_by_run;
  for (const FleetCosts& run : runs) pushes_by_run.push_back(per_request(run.claims.pushes, run.claims));
  const Estimate pushes = estimate(pushes_by_run);
  Json row = {{"load", plan.load_name()},
              {"agents", plan.agents},
              {"clones", plan.clones()},
              {"runs", runs.size()},
              {"claims", claims.waits.size()},
              {"gave_up", claims.gave_up},
              {"pushes_per_claim", pushes.mean},
              {"fetches_per_claim", per_request(claims.fetches, claims)},
              {"wait_p50_s", percentile(claims.waits, 0.5)},
              {"wait_p90_s", percentile(claims.waits, 0.9)},
              {"wait_p99_s", percentile(claims.waits, 0.99)},
              {"wait_max_s", percentile(claims.waits, 1)}};
  if (runs.size() > 1)
    row.update({{"pushes_per_claim_low", pushes.low}, {"pushes_per_claim_high", pushes.high}});
  if (closes.waits.empty()) return row;
  const double per_close = per_request(closes.pushes, closes);
  const double tasks_per_minute =
      static_cast<double>(plan.agents) / std::chrono::duration<double, std::ratio<60>>(plan.work).count();
  row.update({{"closes_gave_up", closes.gave_up},
              {"pushes_per_close", per_close},
              {"pushes_per_minute", (pushes.mean + per_close) * tasks_per_minute}});
  return row;
}

std::string scale_csv(const Json& rows) {
  return csv_table(
      {"load", "agents", "clones", "runs", "claims", "gave_up", "pushes_per_claim", "pushes_per_claim_low",
       "pushes_per_claim_high", "fetches_per_claim", "wait_p50_s", "wait_p90_s", "wait_p99_s", "wait_max_s",
       "closes_gave_up", "pushes_per_close", "pushes_per_minute"},
      rows);
}

std::string scale_svg(const Json& rows) {
  Json shares = rows;
  for (Json& row : shares)
    row["gave_up"] = 100 * row.at("gave_up").get<double>() / row.at("claims").get<double>();
  return svg_of({
      chart_of_column(rows, "pushes_per_claim",
                      {.title = "Pushes a claim", .y_label = "pushes", .log_y = true}),
      chart_of_column(shares, "gave_up", {.title = "Claims that gave up", .y_label = "% of claims"}),
      chart_of_column(rows, "wait_p50_s", {.title = "Median wait", .y_label = "seconds", .log_y = true}),
      chart_of_column(rows, "wait_p99_s",
                      {.title = "Wait, 99th percentile", .y_label = "seconds", .log_y = true}),
  });
}

}  // namespace grite::harness
