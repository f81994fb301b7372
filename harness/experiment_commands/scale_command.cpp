#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "grite/base/text.h"
#include "grite/commands/page.h"
#include "grite/commands/progress_bar.h"
#include "grite/commands/reply.h"
#include "grite/tables/results_folder.h"
#include "harness/experiment_commands/experiment_commands.h"
#include "harness/scale/figures.h"

namespace grite::harness {
namespace {

constexpr std::size_t kMostClones = 1000;
/// A run costs the square of its size, and a large one is a large sample by itself.
constexpr std::size_t kLargestRepeatedFleet = 64;

/// With 1,000 clones, the other loads take minutes each.
std::set<std::size_t> fleet_sizes(const Arguments& args, Load load) {
  const bool cheap = load == Load::burst || load == Load::worktrees;
  const std::string list = args.text("--clones").value_or(cheap ? "1,4,16,64,256,1000" : "1,4,16,64,256");
  std::set<std::size_t> sizes;
  for (const std::string_view item : split(list, ',')) {
    const std::string_view word = trim(item);
    std::size_t size = 0;
    if (std::from_chars(word.begin(), word.end(), size).ptr != word.end()) size = 0;
    sizes.insert(size);
  }
  if (!sizes.empty() && *sizes.begin() >= 1 && *sizes.rbegin() <= kMostClones) return sizes;
  throw Error(Exit::bad_input,
              fmt::format("--clones is {}, but must be numbers from 1 to {}", list, kMostClones),
              "part them with commas: --clones 1,10,100");
}

std::set<Load> fleet_loads(const Arguments& args) {
  const std::string all = fmt::format("{}", fmt::join(kLoadNames, ","));
  const std::string list = args.text("--loads").value_or(all);
  std::set<Load> loads;
  for (const std::string_view word : split(list, ',')) {
    const auto place = std::ranges::find(kLoadNames, trim(word)) - kLoadNames.begin();
    if (place == std::ssize(kLoadNames))
      throw Error(Exit::bad_input, fmt::format("there is no load '{}'", word), "choose among " + all);
    loads.insert(static_cast<Load>(place));
  }
  if (loads.empty()) throw Error(Exit::bad_input, "--loads names no load", "choose among " + all);
  return loads;
}

std::size_t fleet_count(const Arguments& args, std::string_view flag, std::size_t usual, std::size_t most) {
  const auto count = static_cast<std::size_t>(args.count(flag).value_or(usual));
  if (count >= 1 && count <= most) return count;
  throw Error(Exit::bad_input, fmt::format("{} is {}, but must be from 1 to {}", flag, count, most),
              fmt::format("leave it out for {}", usual));
}

Duration fleet_time(const Arguments& args, std::string_view flag, Duration usual, Duration most) {
  const Duration time = args.duration(flag).value_or(usual);
  if (time <= most) return time;
  throw Error(Exit::bad_input, fmt::format("{} must be at most {}", flag, format_duration(most)),
              "a bare number counts seconds; write milliseconds as 200ms");
}

FleetPlan fleet_terms(const Arguments& args) {
  using namespace std::chrono_literals;
  FleetPlan plan;
  plan.host.push_time = fleet_time(args, "--push-time", plan.host.push_time, 20s);
  plan.host.fetch_time = fleet_time(args, "--fetch-time", plan.host.push_time / 2, 20s);
  plan.host.slots = fleet_count(args, "--slots", plan.host.slots, kMostClones);
  plan.work = fleet_time(args, "--work", plan.work, 24h);
  plan.rounds = fleet_count(args, "--rounds", plan.rounds, 10);
  return plan;
}

Reply measure_scale(Context& context) {
  const Arguments& args = context.args();
  std::vector<std::pair<Load, std::size_t>> points;
  for (const Load load : fleet_loads(args)) {
    for (const std::size_t size : fleet_sizes(args, load)) points.emplace_back(load, size);
  }
  FleetPlan plan = fleet_terms(args);
  const std::size_t repeats = fleet_count(args, "--runs", 5, 100);
  const auto runs_of = [&](std::size_t size) {
    return size <= kLargestRepeatedFleet || args.has("--runs") ? repeats : 1;
  };
  const auto seed = static_cast<std::uint64_t>(args.count("--seed").value_or(1));
  const ResultsFolder folder(context);

  std::uint64_t total = 0;
  for (const auto& [load, size] : points) total += runs_of(size) * size * size;
  std::uint64_t done = 0;
  ProgressBar bar(context);
  Json rows = Json::array();
  for (const auto& point : points) {
    std::tie(plan.load, plan.agents) = point;
    const std::string stage =
        fmt::format("{}, {}", plan.load_name(), counted(static_cast<std::int64_t>(plan.agents), "agent"));
    const auto show = [&](std::size_t agents) { bar.show(stage, done += agents * plan.agents, total); };
    std::vector<FleetCosts> runs;
    for (plan.seed = seed; runs.size() < runs_of(plan.agents); ++plan.seed)
      runs.push_back(run_fleet(plan, show));
    rows.push_back(scale_row(plan, runs));
  }
  bar.erase();
  folder.write("scale.csv", scale_csv(rows));
  folder.write("scale.svg", scale_svg(rows));
  return {.data = {{"rows", std::move(rows)}}};
}

void render_scale(const Json& data, Page& page) {
  std::vector<Text> header;
  for (const char* title : {"load", "agents", "pushes/claim", "p50", "p90", "p99", "gave up", "pushes/min"})
    header.push_back({{title, Style::dim}});
  page.row(std::move(header));
  for (const Json& row : data.at("rows")) {
    const auto number = [&](const char* column, std::string_view unit = {}) {
      return Text{{row.contains(column) ? fmt::format("{:.2f}{}", row.at(column).get<double>(), unit) : ""}};
    };
    const Span gave_up = {fmt::format("{} of {}", row.at("gave_up").dump(), row.at("claims").dump()),
                          row.at("gave_up") == 0 ? Style::plain : Style::bad};
    page.row({Text{Span{row.at("load").get<std::string>()}}, Text{Span{row.at("agents").dump()}},
              number("pushes_per_claim"), number("wait_p50_s", "s"), number("wait_p90_s", "s"),
              number("wait_p99_s", "s"), Text{gave_up}, number("pushes_per_minute")});
  }
}

}  // namespace

Command scale_command() {
  return {
      .name = "experiment scale",
      .summary = "Simulate up to 1,000 clones on one remote, and measure pushes and waits",
      .description =
          "Each clone runs the real engine in memory, by a simulated clock, so a seed always gives the "
          "same table. With 1,000 clones it takes minutes and gigabytes; up to 64, seconds. "
          "docs/scale.md describes the loads.",
      .parameters =
          {{"--clones", Type::word, "N,...",
            "The sizes to try (default: 1,4,16,64,256; burst and worktrees also 1000)"},
           {"--loads", Type::word, "LOAD,...",
            "Of burst, steady, paths, queued and worktrees (default: all)"},
           {"--push-time", Type::lease, "DURATION", "How long a push takes (default: 200ms)"},
           {"--fetch-time", Type::lease, "DURATION", "How long a fetch takes (default: half a push)"},
           {"--slots", Type::count, "N", "Pushes that the host serves at once, under queued (default: 8)"},
           {"--work", Type::lease, "DURATION", "The mean length of a task, under steady (default: 20m)"},
           {"--rounds", Type::count, "N", "Tasks that each clone closes, under steady (default: 1)"},
           {"--runs", Type::count, "N", "Seeds for each row (default: 5, and 1 above 64 clones)"},
           {"--seed", Type::count, "N", "The first seed (default: 1)"},
           kOutFolder},
      .examples = {{"A quick look", "grite experiment scale --clones 1,8,64"},
                   {"Your fleet on your host",
                    "grite experiment scale --clones 40 --push-time 1500ms --work 5m"}},
      .returns =
          "`rows`: `load`, `agents`, `clones`, `runs`, `claims`, `gave_up`, `pushes_per_claim` (with `_low` "
          "and `_high`), `fetches_per_claim`, `wait_p50_s`, `wait_p90_s`, `wait_p99_s`, `wait_max_s`; under "
          "steady also `closes_gave_up`, `pushes_per_close`, `pushes_per_minute`",
      .handler = measure_scale,
      .render = render_scale};
}

}  // namespace grite::harness
