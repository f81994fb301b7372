#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "grite/base/text.h"
#include "grite/commands/progress_bar.h"
#include "grite/commands/reply.h"
#include "grite/tables/results_folder.h"
#include "harness/cli/stop.h"
#include "harness/experiment/display.h"
#include "harness/experiment/figures.h"
#include "harness/experiment/grid.h"
#include "harness/experiment_commands/experiment_commands.h"

namespace grite::harness {
namespace {

/// A flag whose values are numbers from 1 up.
struct SizeFlag {
  std::string_view name;
  std::string_view usual;
  std::size_t most;
};

constexpr SizeFlag kTeamSizes = {"--agents", "2,4,8,16,32", 128};
constexpr SizeFlag kPoolSizes = {"--tasks", "64", 4096};
constexpr SizeFlag kSeedCount = {"--seeds", "2", 100};
constexpr SizeFlag kTrialsAtOnce = {"--jobs", "2", 16};

/// The flag may be repeated, and each value may have commas. A word counts once.
Words listed_words(const Arguments& args, std::string_view flag, std::string_view usual) {
  Words words;
  for (const std::string& value : args.has(flag) ? args.all(flag) : Words{std::string(usual)}) {
    for (const std::string_view piece : split(value, ',')) {
      const std::string word(trim(piece));
      if (!word.empty() && std::ranges::count(words, word) == 0) words.push_back(word);
    }
  }
  if (words.empty())
    throw Error(Exit::bad_input, fmt::format("{} lists nothing", flag),
                fmt::format("leave it out for {}", usual));
  return words;
}

std::set<std::size_t> listed_sizes(const Arguments& args, const SizeFlag& flag) {
  std::set<std::size_t> sizes;
  for (const std::string& word : listed_words(args, flag.name, flag.usual)) {
    std::size_t size = 0;
    const char* const end = word.data() + word.size();
    if (std::from_chars(word.data(), end, size).ptr != end || size < 1 || size > flag.most) {
      throw Error(Exit::bad_input,
                  fmt::format("{} takes whole numbers from 1 to {}, not `{}`", flag.name, flag.most, word),
                  fmt::format("leave it out for {}", flag.usual));
    }
    sizes.insert(size);
  }
  return sizes;
}

/// By pool, team, arm and seed.
std::vector<experiment::Setting> settings_ordered(const Arguments& args) {
  const Words arms = listed_words(args, "--arms", "none,locks,locks+state,grite,files");
  const std::set<std::size_t> teams = listed_sizes(args, kTeamSizes);
  const std::set<std::size_t> pools = listed_sizes(args, kPoolSizes);
  const std::size_t seeds = *listed_sizes(args, kSeedCount).begin();
  const auto first_seed = static_cast<std::uint64_t>(args.count("--seed").value_or(1));
  const experiment::Scenario& scenario =
      experiment::scenario_named(args.text("--scenario").value_or("study"));
  constexpr std::size_t kMostTrials = 10'000;
  if (const std::size_t trials = arms.size() * teams.size() * pools.size() * seeds; trials > kMostTrials) {
    throw Error(Exit::bad_input,
                fmt::format("that makes {} trials, and the limit is {}", trials, kMostTrials),
                "list fewer sizes, or take fewer seeds");
  }
  std::vector<experiment::Setting> settings;
  for (const std::size_t tasks : pools) {
    for (const std::size_t agents : teams) {
      for (const std::string& arm : arms) {
        for (std::size_t i = 0; i < seeds; ++i)
          settings.push_back(
              {std::string(experiment::arm_named(arm).name), scenario, agents, tasks, first_seed + i});
      }
    }
  }
  return settings;
}

bool keeps_log(const experiment::Setting& setting, std::span<const experiment::Setting> all,
               std::string_view choice) {
  const bool first = setting.seed == all.front().seed;
  return choice == "all" || (choice == "first" && first) ||
         (choice == "largest" && first && setting.agents == all.back().agents);
}

Json run_and_write(Context& context, const std::vector<experiment::Setting>& settings) {
  const Arguments& args = context.args();
  const std::size_t jobs = *listed_sizes(args, kTrialsAtOnce).begin();
  const ResultsFolder out(context);
  Words files;
  const auto write = [&](const std::string& name, std::string_view text) {
    out.write(name, text);
    if (out.wanted()) files.push_back(name);
  };
  const auto write_log = [&](experiment::Trial& trial) {
    const experiment::Setting& setting = trial.setting;
    const std::string log = std::exchange(trial.audit.log, {});
    if (log.empty() || !keeps_log(setting, settings, args.text("--logs").value_or("first"))) return;
    write(fmt::format("logs/{}-{}-agents-{}-tasks-seed-{}.jsonl", setting.arm, setting.agents, setting.tasks,
                      setting.seed),
          log);
  };
  ProgressBar bar(context);
  const auto show = [&](const experiment::GridProgress& progress) {
    bar.show(fmt::format("{} of {} trials", progress.trials_ended, settings.size()), progress.tasks_done,
             progress.tasks);
  };
  Json runs;
  try {
    runs = experiment::tabulate_runs(experiment::run_grid(settings, jobs, show, write_log));
  } catch (...) {
    bar.erase();
    throw;
  }
  bar.erase();
  write("runs.csv", experiment::runs_csv(runs));
  write("trials.csv", experiment::trials_csv(runs));
  for (const auto& [name, svg] : experiment::charts_of_runs(runs)) write(name, svg);
  std::ranges::sort(files);
  return {{"scenario", settings.front().scenario.name},
          {"seed", settings.front().seed},
          {"seeds", runs.front().at("seeds")},
          {"runs", runs},
          {"out", out.wanted() ? Json(args.get("--out")) : Json()},
          {"files", files}};
}

Reply run_experiment(Context& context) {
  const std::vector<experiment::Setting> settings = settings_ordered(context.args());
  catch_stop_signals();
  Json data;
  try {
    data = run_and_write(context, settings);
  } catch (const Interrupted&) {
    return {.exit = stopped_status()};
  }
  const auto unsound =
      std::ranges::count_if(data.at("runs"), [](const Json& run) { return !run.at("mismatches").empty(); });
  if (unsound == 0) return {.data = std::move(data)};
  throw Error(Exit::check_failed,
              fmt::format("the log and the agents' records disagree in {}", counted(unsound, "run")),
              "trust no figure of those; `--out DIR --logs all` keeps the evidence",
              std::make_shared<Json>(std::move(data)));
}

}  // namespace

Command experiment_command() {
  return {
      .name = "experiment",
      .summary = "Compare ways to coordinate, with scripted agents in real clones",
      .description =
          "In scratch repositories, agents work through a pool of tasks in rounds. The figures are mined "
          "from the log and checked against the agents' own records; exit 7 means that they disagree. The "
          "default takes minutes. docs/experiment.md has the rest.",
      .parameters =
          {{"--agents", Type::word, "N,...", "Sizes of the team, up to 128 (default: 2,4,8,16,32)",
            Occurs::any},
           {"--arms", Type::word, "ARM,...", "Of none, locks, locks+state, grite and files (default: all)",
            Occurs::any},
           {"--tasks", Type::word, "N,...", "Sizes of the pool, up to 4096 (default: 64)", Occurs::any},
           {"--scenario", Type::choice, "study|uneven|crashes|skew|partition",
            "What the agents face (default: study)"},
           {"--seed", Type::count, "N", "The first seed (default: 1)"},
           {"--seeds", Type::count, "N", "How many seeds, up to 100; 2 or more give intervals (default: 2)"},
           {"--jobs", Type::count, "N", "Trials at once, up to 16; 1 is best for timing (default: 2)"},
           kOutFolder,
           {"--logs", Type::choice, "first|largest|all|none",
            "Which logs --out keeps: the first seed's (default), or only its largest team's"}},
      .examples = {{"A quick look", "grite experiment --agents 4 --tasks 16"},
                   {"The whole study, with tables and charts", "grite experiment --out results"},
                   {"The gain by the size of the pool",
                    "grite experiment --agents 32 --arms none,grite --tasks 16,32,64,128,256"}},
      .returns =
          "`scenario`, `seed`, `seeds`, `out`, `files`, and `runs`, each with `arm`, `agents`, `tasks`, "
          "`duplicate_rate`, `overwrites`, `goodput`, `converged`, `lost_writes`, further figures, "
          "`findings`, `mismatches`, `intervals` and `trials`. On exit 7 they are in `error.details`",
      .handler = run_experiment,
      .render = experiment::render_runs,
      .render_details = experiment::render_runs};
}

}  // namespace grite::harness
