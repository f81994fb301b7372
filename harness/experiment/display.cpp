#include "harness/experiment/display.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "grite/tables/chart.h"

namespace grite::harness::experiment {
namespace {

struct Panel {
  const char* figure;
  const char* title;
  const char* unit;
};

constexpr std::array kPanels = {
    Panel{"duplicate_rate", "Duplicate work", "share of completions"},
    Panel{"goodput", "Goodput", "distinct tasks a round"},
    Panel{"gain", "Gain over no coordination", "ratio of goodputs"},
    Panel{"overwrites", "Overwrites", "edits"},
    Panel{"pushes_per_task", "Pushes", "pushes a task"},
    Panel{"bytes_per_task", "Bytes pushed", "bytes a task"},
};

Estimate estimate_in(const Json& run, const char* figure) {
  const double mean = run.at(figure);
  const Json interval = run.at("intervals").value(figure, Json());
  return interval.is_null() ? Estimate{mean, mean, mean}
                            : Estimate{mean, interval.at("low"), interval.at("high")};
}

/// Of the runs whose member `fixed` is `value`, against their member `axis`.
std::string picture_of(const Json& runs, const char* axis, const char* fixed, std::int64_t value) {
  std::vector<Chart> charts;
  for (const Panel& panel : kPanels) {
    Chart chart{
        .title = fmt::format("{}, {} {}", panel.title, value, fixed), .x_label = axis, .y_label = panel.unit};
    for (const Json& run : runs) {
      if (run.at(fixed) != value || run.at(panel.figure).is_null()) continue;
      const std::string arm = run.at("arm");
      auto line = std::ranges::find(chart.lines, arm, &Chart::Line::name);
      if (line == chart.lines.end()) line = chart.lines.insert(line, {arm});
      line->points.push_back({run.at(axis), estimate_in(run, panel.figure)});
    }
    if (!chart.lines.empty()) charts.push_back(std::move(chart));
  }
  return svg_of(charts);
}

struct Column {
  const char* figure;
  const char* heading;
  int decimals;
  /// It is left out if it is 0 or null throughout.
  bool rare = false;
  bool with_interval = false;
};

constexpr std::array kColumns = {
    Column{"duplicate_rate", "duplicates", 2, false, true},
    Column{"overwrites", "overwrites", 0},
    Column{"goodput", "goodput", 2, false, true},
    Column{"share_of_best", "of best", 2},
    Column{"gain", "gain", 2, true},
    Column{"lost_writes", "lost", 1},
    Column{"merge_conflicts", "conflicts", 0, true},
    Column{"double_closes", "double closes", 1, true},
    Column{"refused_closes", "refused closes", 1, true},
    Column{"dependency_violations", "too early", 1, true},
    Column{"crashes", "crashes", 1, true},
    Column{"pushes_per_task", "pushes", 1},
    Column{"bytes_per_task", "bytes", 0},
    Column{"ms_per_task", "ms", 0},
};

Text figure_text(const Json& run, const Column& column) {
  if (run.at(column.figure).is_null()) return {{"-", Style::dim}};
  const Estimate value = estimate_in(run, column.figure);
  Text text = {{fmt::format("{:.{}f}", value.mean, column.decimals)}};
  if (column.with_interval && value.high > value.mean)
    text.push_back({fmt::format(" ±{:.{}f}", value.high - value.mean, column.decimals), Style::dim});
  return text;
}

void render_table(const Json& runs, Page& page) {
  std::vector<Column> columns;
  std::ranges::copy_if(kColumns, std::back_inserter(columns), [&](const Column& column) {
    return !column.rare ||
           std::ranges::any_of(runs, [&](const Json& run) { return run.at(column.figure) > 0; });
  });
  std::vector<Text> headings = {{{"arm", Style::bold}}, {{"agents", Style::bold}}, {{"tasks", Style::bold}}};
  for (const Column& column : columns) headings.push_back({{column.heading, Style::bold}});
  headings.push_back({{"converged", Style::bold}});
  page.row(std::move(headings));
  for (const Json& run : runs) {
    std::vector<Text> cells = {
        {{run.at("arm"), Style::actor}}, {{run.at("agents").dump()}}, {{run.at("tasks").dump()}}};
    for (const Column& column : columns) cells.push_back(figure_text(run, column));
    cells.push_back({run.at("converged") == true ? Span{"yes", Style::good} : Span{"no", Style::bad}});
    page.row(std::move(cells));
  }
}

}  // namespace

std::map<std::string, std::string> charts_of_runs(const Json& runs) {
  std::set<std::int64_t> teams;
  std::set<std::int64_t> pools;
  for (const Json& run : runs) {
    teams.insert(run.at("agents").get<std::int64_t>());
    pools.insert(run.at("tasks").get<std::int64_t>());
  }
  std::map<std::string, std::string> files;
  if (teams.size() > 1 || pools.size() == 1) {
    for (const std::int64_t tasks : pools)
      files[fmt::format("by-agents-{}-tasks.svg", tasks)] = picture_of(runs, "agents", "tasks", tasks);
  }
  if (pools.size() > 1) {
    for (const std::int64_t agents : teams)
      files[fmt::format("by-tasks-{}-agents.svg", agents)] = picture_of(runs, "tasks", "agents", agents);
  }
  return files;
}

void render_runs(const Json& data, Page& page) {
  const Json& runs = data.at("runs");
  render_table(runs, page);
  page.line();
  const std::int64_t seeds = data.at("seeds");
  page.line({{fmt::format("Scenario {}, scripted agents, {}. Pushes, bytes and ms are for each task.",
                          data.at("scenario").get<std::string>(),
                          seeds > 1 ? fmt::format("means of {} seeds with 95% intervals", seeds) : "1 seed"),
              Style::dim}});
  for (const Json& run : runs) {
    for (const Json& mismatch : run.at("mismatches")) {
      page.note(
          {"mismatch", Style::bad},
          fmt::format("{}, {}, {}, {}", run.at("arm").get<std::string>(), counted(run.at("agents"), "agent"),
                      counted(run.at("tasks"), "task"), mismatch.get<std::string>()));
    }
  }
  if (data.at("out").is_null()) {
    page.hint("--json has every figure and finding; --out DIR writes tables, charts and the signed logs");
  } else {
    page.line(
        {{"Wrote " + counted(std::ssize(data.at("files")), "file") + " to "}, {data.at("out"), Style::bold}});
  }
}

}  // namespace grite::harness::experiment
