#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/context.h"
#include "grite/commands/page.h"
#include "grite/commands/progress_bar.h"
#include "grite/commands/reply.h"
#include "grite/tables/csv_table.h"
#include "grite/tables/results_folder.h"
#include "harness/cli/stop.h"
#include "harness/experiment_commands/experiment_commands.h"
#include "harness/planted/score.h"
#include "harness/planted/script.h"
#include "harness/planted/stage.h"

namespace grite::harness {
namespace {

constexpr std::int64_t kUsualEpisodes = 20;

std::size_t episodes_wanted(const Arguments& args) {
  const std::int64_t count = args.count("--episodes").value_or(kUsualEpisodes);
  if (count >= 1 && std::cmp_less_equal(count, planted::kMostPerMode)) return static_cast<std::size_t>(count);
  throw Error(Exit::bad_input,
              fmt::format("--episodes must be from 1 to {}, not {}", planted::kMostPerMode, count),
              "for more episodes, run it with several seeds");
}

void publish_faults(const ResultsFolder& folder, const std::vector<planted::Episode>& episodes,
                    const std::string& log, const Json& result) {
  std::string truth;
  for (const planted::Episode& episode : episodes) truth += planted::truth_of(episode).dump() + '\n';
  folder.write("truth.jsonl", truth);
  folder.write("log.jsonl", log);
  folder.write("scores.csv",
               csv_table({"mode", "episodes", "near_misses", "planted", "found", "true_positives",
                          "false_positives", "misses", "precision", "recall", "target", "met"},
                         result.at("modes")));
}

Json score_planted_faults(Context& context) {
  const std::size_t per_mode = episodes_wanted(context.args());
  const auto seed = static_cast<std::uint64_t>(context.args().count("--seed").value_or(1));
  const ResultsFolder folder(context);
  std::vector<planted::Episode> episodes = planted::write_script(per_mode, seed);
  const Lab lab;
  ProgressBar bar(context);
  std::string log;
  try {
    log =
        planted::play(episodes, lab, seed, [&](auto done, auto total) { bar.show("playing", done, total); });
  } catch (...) {
    bar.erase();
    throw;
  }
  bar.erase();
  Json result = planted::score(episodes, planted::mine_log(lab, log));
  result.update({{"seed", seed}, {"episodes", episodes.size()}, {"events", std::ranges::count(log, '\n')}});
  publish_faults(folder, episodes, log, result);
  return result;
}

Reply run_planted_faults(Context& context) {
  catch_stop_signals();
  Json result;
  try {
    result = score_planted_faults(context);
  } catch (const Interrupted&) {
    return {.exit = stopped_status()};
  }
  Words failed;
  for (const Json& row : result.at("modes")) {
    if (!row.at("met").get<bool>()) failed.push_back(row.at("mode"));
  }
  if (failed.empty()) return {.data = std::move(result)};
  throw Error(Exit::check_failed, fmt::format("the miner misses its target in {}", fmt::join(failed, ", ")),
              "--out DIR keeps the log and the truth, in which an episode's actors bear its name",
              std::make_shared<Json>(std::move(result)));
}

void render_wrong_findings(const Json& rows, const char* what, Page& page) {
  for (const Json& row : rows) {
    page.line(
        {{what, Style::bad},
         {fmt::format(" {} of {} in {} ({}, {})", row.at("mode").get<std::string>(),
                      fmt::join(row.at("actors").get<Words>(), ", "), row.at("episode").get<std::string>(),
                      row.at("way").get<std::string>(), row.at("venue").get<std::string>())}});
  }
}

void render_fault_scores(const Json& data, Page& page) {
  std::vector<Text> head;
  for (const char* name : {"mode", "planted", "near misses", "found", "true", "false", "missed", "precision",
                           "recall", "target"}) {
    head.push_back({{name, Style::dim}});
  }
  page.row(std::move(head));
  for (const Json& row : data.at("modes")) {
    std::vector<Text> cells = {{{row.at("mode").get<std::string>()}}};
    for (const char* name :
         {"planted", "near_misses", "found", "true_positives", "false_positives", "misses"}) {
      cells.push_back({{row.at(name).dump()}});
    }
    for (const char* name : {"precision", "recall"}) {
      cells.push_back({{row.at(name).is_null() ? "-" : fmt::format("{:.3f}", row.at(name).get<double>())}});
    }
    const bool met = row.at("met");
    cells.push_back({{fmt::format("{:.2f} {}", row.at("target").get<double>(), met ? "met" : "missed"),
                      met ? Style::good : Style::bad}});
    page.row(std::move(cells));
  }
  page.line();
  render_wrong_findings(data.at("false_findings"), "false", page);
  render_wrong_findings(data.at("missed"), "missed", page);
  page.line({{fmt::format("{} by scripted actors, in one log of {}; seed {}.",
                          counted(data.at("episodes"), "episode"), counted(data.at("events"), "event"),
                          data.at("seed").dump())}});
}

}  // namespace

Command faults_command() {
  return {
      .name = "experiment faults",
      .summary = "Measure the miner's precision and recall on planted faults",
      .description =
          "Scripted actors play faults, near misses and orderly work in scratch clones, all in one log. What "
          "`grite mine` finds there is compared with the script. Exit 7 means that a mode is below its "
          "target: 1 for the study's four, and 0.95 for the rest. docs/planted-faults.md has the method.",
      .parameters = {{"--episodes", Type::count, "N",
                      "Planted episodes for each mode, 1 to 100 (default: 20)"},
                     {"--seed", Type::count, "N", "Chooses the episodes and their order (default: 1)"},
                     kOutFolder},
      .examples = {{"Score the detectors, and keep the log and the truth",
                    "grite experiment faults --out faults"}},
      .returns =
          "`modes` (each with its counts, `precision`, `recall`, `target` and `met`), `false_findings`, "
          "`missed`, `met`, `seed`, `episodes`, `events`; in `error.details` on exit 7",
      .handler = run_planted_faults,
      .render = render_fault_scores,
      .render_details = render_fault_scores};
}

}  // namespace grite::harness
