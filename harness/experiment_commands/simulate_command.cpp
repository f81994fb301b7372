#include <fmt/format.h>

#include <thread>

#include "grite/commands/page.h"
#include "grite/commands/progress_bar.h"
#include "grite/commands/reply.h"
#include "grite/tables/csv_table.h"
#include "grite/tables/results_folder.h"
#include "harness/experiment_commands/experiment_commands.h"
#include "harness/sim/simulation.h"

namespace grite::harness {
namespace {

constexpr std::int64_t kUsualSeedCount = 1000;
constexpr std::int64_t kMostSimulatorJobs = 256;
constexpr std::size_t kViolationsListed = 20;

sim::Campaign campaign_of(const Arguments& args) {
  const std::int64_t seeds = args.count("--seeds").value_or(args.has("--trace") ? 1 : kUsualSeedCount);
  const std::int64_t jobs = args.count("--jobs").value_or(
      std::clamp<std::int64_t>(std::thread::hardware_concurrency(), 1, kMostSimulatorJobs));
  if (seeds == 0) throw Error(Exit::bad_input, "--seeds must be at least 1", "try --seeds 1000");
  if (jobs == 0 || jobs > kMostSimulatorJobs) {
    throw Error(Exit::bad_input, fmt::format("--jobs must be 1 to {}", kMostSimulatorJobs),
                "leave it out to use every core");
  }
  if (args.has("--trace") && seeds > 1)
    throw Error(Exit::bad_input, "--trace tells the story of one seed", "give --seed N and --seeds 1");
  return {.first_seed = static_cast<std::uint64_t>(args.count("--seed").value_or(1)),
          .seeds = static_cast<std::uint64_t>(seeds),
          .jobs = static_cast<unsigned>(jobs),
          .sabotage = sim::sabotage_named(args.get("--sabotage"))};
}

Json violations_json(const sim::CampaignResult& result, const std::string& sabotage) {
  Json rows = Json::array();
  for (const auto& [seed, violation] : result.violations) {
    if (rows.size() == kViolationsListed) break;
    rows.push_back({{"seed", seed},
                    {"invariant", name_of(violation.invariant)},
                    {"detail", violation.detail},
                    {"replay", fmt::format("grite experiment simulate --seed {} --seeds 1 --trace{}{}", seed,
                                           sabotage.empty() ? "" : " --sabotage ", sabotage)}});
  }
  return rows;
}

Reply run_simulate(Context& context) {
  const sim::Campaign campaign = campaign_of(context.args());
  const ResultsFolder folder(context);
  Json data = {{"first_seed", campaign.first_seed}, {"seeds", campaign.seeds}};
  sim::CampaignResult result;
  if (context.args().has("--trace")) {
    sim::SeedResult one = sim::simulate(campaign.first_seed, campaign.sabotage, true);
    data["trace"] = one.trace;
    result.tally = one.tally;
    if (one.violation) result.violations.emplace(campaign.first_seed, *one.violation);
  } else {
    ProgressBar bar(context);
    result =
        sim::run_campaign(campaign, [&](std::uint64_t done) { bar.show("seeds", done, campaign.seeds); });
    bar.erase();
  }

  data["failed_seeds"] = result.violations.size();
  data["violations"] = violations_json(result, context.args().get("--sabotage"));
  Json rows = Json::array();
  for (const char* name : {"first_seed", "seeds", "failed_seeds"})
    rows.push_back({{"group", "run"}, {"name", name}, {"count", data[name]}});
  for (std::size_t i = 0; i < sim::kCountNames.size(); ++i) {
    const auto& [group, name] = sim::kCountNames.at(i);
    data["counts"][std::string(name)] = result.tally.counts.at(i);
    rows.push_back({{"group", group}, {"name", name}, {"count", result.tally.counts.at(i)}});
  }
  folder.write("simulator.csv", csv_table({"group", "name", "count"}, rows));
  if (result.violations.empty()) return {.data = std::move(data)};

  const auto& [seed, first] = *result.violations.begin();
  const std::string replay = data["violations"][0]["replay"];
  throw Error(Exit::check_failed,
              fmt::format("{} of {} broke an invariant; seed {} broke {}: {}", result.violations.size(),
                          counted(static_cast<std::int64_t>(campaign.seeds), "seed"), seed,
                          name_of(first.invariant), first.detail),
              fmt::format("replay it with `{}`", replay), std::make_shared<Json>(std::move(data)));
}

void render_simulated_trace(const Json& data, Page& page) {
  for (const Json& line : data.value("trace", Json::array())) page.line({{line.get<std::string>()}});
}

void render_simulated_violations(const Json& data, Page& page) {
  render_simulated_trace(data, page);
  if (data.at("violations").size() < 2) return;
  for (const Json& row : data.at("violations")) {
    page.row({{{"seed " + row.at("seed").dump(), Style::id}},
              {{row.at("invariant").get<std::string>(), Style::bad}},
              {{row.at("detail").get<std::string>()}}});
  }
  page.end_table();
}

void render_simulation(const Json& data, Page& page) {
  render_simulated_trace(data, page);
  std::string_view last_group;
  for (const auto& [group, name] : sim::kCountNames) {
    std::string words(name);
    std::ranges::replace(words, '_', ' ');
    page.row({{{std::string(group == last_group ? "" : group), Style::bold}},
              {{words}},
              {{fmt::format("{:>10}", data.at("counts").at(std::string(name)).get<std::int64_t>())}}});
    last_group = group;
  }
  page.line({{"PASS ", Style::good},
             {fmt::format("no invariant broke in {} from seed {}", counted(data.at("seeds"), "seed"),
                          data.at("first_seed").dump())}});
}

}  // namespace

Command simulate_command() {
  return {
      .name = "experiment simulate",
      .summary = "Hunt for broken invariants in seeded histories with faults",
      .description =
          "Runs the real engine and gate protocol in memory, under lost replies, late pushes, crashes, clock "
          "skew, copied clones and a wiped remote, and checks the invariants after each step. A seed always "
          "gives the same history. It needs no repository. docs/simulator.md lists the checks.",
      .parameters = {{"--seeds", Type::count, "N", "How many seeds to run (default: 1000)"},
                     {"--seed", Type::count, "N", "The first seed (default: 1)"},
                     {"--jobs", Type::count, "N", "Seeds to run at once (default: one a core)"},
                     {"--sabotage", Type::choice, sim::kSabotageNames,
                      "Break the protocol on purpose, to see a check fail"},
                     {"--trace", Type::flag, "", "Tell the story of one seed"},
                     kOutFolder},
      .examples = {{"Run a thousand histories", "grite experiment simulate"},
                   {"Replay one", "grite experiment simulate --seed 42 --seeds 1 --trace"},
                   {"See a check fail", "grite experiment simulate --seeds 50 --sabotage silence-is-yes"}},
      .returns =
          "`first_seed`, `seeds`, `failed_seeds`, `counts`, `trace`, and the first 20 `violations`, each "
          "with `seed`, `invariant`, `detail` and `replay`. On exit 7, `error.details` has the same",
      .handler = run_simulate,
      .render = render_simulation,
      .render_details = render_simulated_violations};
}

}  // namespace grite::harness
