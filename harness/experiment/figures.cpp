#include "harness/experiment/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "grite/tables/csv_table.h"
#include "grite/tables/estimate.h"

namespace grite::harness::experiment {
namespace {

/// Those that are averaged over seeds.
constexpr std::array kFigures = {
    "duplicate_rate",   "overwrites",    "goodput",        "lost_writes",           "conflicting_edits",
    "merge_conflicts",  "double_closes", "refused_closes", "dependency_violations", "crashes",
    "completions",      "rounds",        "share_of_best",  "ms_per_task",           "pushes_per_task",
    "fetches_per_task", "bytes_per_task"};
constexpr std::array kCellNames = {"arm", "scenario", "agents", "tasks"};

Json cell_of(const Setting& setting) {
  return {{"arm", setting.arm},
          {"scenario", setting.scenario.name},
          {"agents", setting.agents},
          {"tasks", setting.tasks}};
}

Json row_of_trial(const Trial& trial) {
  const Audit& audit = trial.audit;
  const Pool pool = make_pool(trial.setting);
  int rounds = 1;
  for (const Work& work : audit.completions) rounds = std::max(rounds, work.last_round);
  const auto per_task = [&](std::int64_t total) {
    return static_cast<double>(total) / static_cast<double>(pool.size());
  };
  const Json findings = audit.findings ? Json(*audit.findings) : Json();
  return {{"seed", trial.setting.seed},
          {"duplicate_rate", audit.duplicate_rate},
          {"overwrites", audit.overwrites},
          {"goodput", static_cast<double>(distinct_tasks(audit.completions)) / rounds},
          {"converged", audit.converged},
          {"lost_writes", audit.lost_writes},
          {"conflicting_edits", audit.findings ? Json(findings.value("conflicting_edit", 0)) : Json()},
          {"merge_conflicts", audit.merge_conflicts ? Json(*audit.merge_conflicts) : Json()},
          {"double_closes", audit.double_closes},
          {"refused_closes", audit.refused_closes},
          {"dependency_violations", dependency_violations(pool, audit.completions)},
          {"crashes", trial.crashes},
          {"completions", audit.completions.size()},
          {"rounds", rounds},
          {"share_of_best", static_cast<double>(fewest_rounds(pool, trial.setting.agents)) / rounds},
          {"ms_per_task", per_task(trial.in_tracker.count())},
          {"pushes_per_task", per_task(trial.traffic.pushes)},
          {"fetches_per_task", per_task(trial.traffic.fetches)},
          {"bytes_per_task", per_task(trial.traffic.bytes)},
          {"findings", findings},
          {"mismatches", audit.mismatches}};
}

Json mean_findings(std::span<const Trial> trials) {
  if (!trials.front().audit.findings) return nullptr;
  std::map<std::string, double> means;
  for (const Trial& trial : trials) {
    for (const auto& [mode, count] : trial.audit.findings.value()) means[mode] += static_cast<double>(count);
  }
  for (auto& [mode, sum] : means) sum /= static_cast<double>(trials.size());
  return means;
}

Json row_of_run(std::span<const Trial> trials) {
  Json rows = Json::array();
  Words mismatches;
  for (const Trial& trial : trials) {
    rows.push_back(row_of_trial(trial));
    for (const std::string& text : trial.audit.mismatches)
      mismatches.push_back(fmt::format("seed {}: {}", trial.setting.seed, text));
  }
  Json run = cell_of(trials.front().setting);
  run["seeds"] = trials.size();
  run["converged"] = std::ranges::all_of(trials, [](const Trial& trial) { return trial.audit.converged; });
  Json intervals = Json::object();
  for (const char* figure : kFigures) {
    run[figure] = intervals[figure] = nullptr;
    if (rows.front().at(figure).is_null()) continue;
    std::vector<double> samples;
    for (const Json& row : rows) samples.push_back(row.at(figure));
    const Estimate found = estimate(samples);
    run[figure] = found.mean;
    if (samples.size() > 1) intervals[figure] = {{"low", std::max(found.low, 0.0)}, {"high", found.high}};
  }
  run.update({{"gain", nullptr},
              {"findings", mean_findings(trials)},
              {"mismatches", mismatches},
              {"intervals", intervals},
              {"trials", rows}});
  return run;
}

void add_gains(Json& runs) {
  for (Json& run : runs) {
    for (const Json& other : runs) {
      if (other.at("arm") == "none" && other.at("agents") == run.at("agents") &&
          other.at("tasks") == run.at("tasks"))
        run.at("gain") = run.at("goodput").get<double>() / other.at("goodput").get<double>();
    }
  }
}

}  // namespace

Json tabulate_runs(std::span<const Trial> trials) {
  Json runs = Json::array();
  while (!trials.empty()) {
    const Json cell = cell_of(trials.front().setting);
    const auto end =
        std::ranges::find_if(trials, [&](const Trial& trial) { return cell_of(trial.setting) != cell; });
    runs.push_back(row_of_run({trials.begin(), end}));
    trials = {end, trials.end()};
  }
  add_gains(runs);
  return runs;
}

std::string runs_csv(const Json& runs) {
  Words columns(kCellNames.begin(), kCellNames.end());
  columns.insert(columns.end(), {"seeds", "converged", "mismatches", "gain"});
  for (const std::string figure : kFigures)
    columns.insert(columns.end(), {figure, figure + "_low", figure + "_high"});
  Json rows = Json::array();
  for (const Json& run : runs) {
    Json& row = rows.emplace_back(run);
    row["mismatches"] = run.at("mismatches").size();
    for (const auto& [figure, interval] : run.at("intervals").items()) {
      if (interval.is_null()) continue;
      row[figure + "_low"] = interval.at("low");
      row[figure + "_high"] = interval.at("high");
    }
  }
  return csv_table(columns, rows);
}

std::string trials_csv(const Json& runs) {
  std::set<std::string> modes;
  for (const Json& run : runs) {
    for (const auto& [mode, mean] : run.at("findings").items()) modes.insert(mode);
  }
  Words columns(kCellNames.begin(), kCellNames.end());
  columns.insert(columns.end(), {"seed", "converged", "mismatches"});
  columns.insert(columns.end(), kFigures.begin(), kFigures.end());
  for (const std::string& mode : modes) columns.push_back("found_" + mode);
  Json rows = Json::array();
  for (const Json& run : runs) {
    for (const Json& trial : run.at("trials")) {
      Json& row = rows.emplace_back(trial);
      for (const char* name : kCellNames) row[name] = run.at(name);
      row["mismatches"] = trial.at("mismatches").size();
      if (trial.at("findings").is_null()) continue;
      for (const std::string& mode : modes) row["found_" + mode] = trial.at("findings").value(mode, 0);
    }
  }
  return csv_table(columns, rows);
}

}  // namespace grite::harness::experiment
