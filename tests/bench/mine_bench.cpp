// Mining from the view, against parsing the same events with nlohmann_json, and against a tenth as many.
// GRITE_BENCH_EVENTS sets the size, which is a million.

#include <sys/resource.h>

#include <nlohmann/json.hpp>

#include "grite/view/schema.h"
#include "grite/view/view_writer.h"
#include "miner/analysis/mine.h"
#include "miner/trace/builder.h"
#include "tests/bench/long_log.h"
#include "tests/bench/stopwatch.h"

namespace grite::test {
namespace {

constexpr int kMiningRounds = 3;
/// Of events that are made at a time.
constexpr int kMiningBlock = 10'000;

int events_to_mine() {
  const char* size = std::getenv("GRITE_BENCH_EVENTS");
  return size != nullptr ? std::stoi(size) : 1'000'000;
}

/// Gives the next events of a log, at least one.
using LogWriter = std::function<std::vector<Event>()>;

Timestamp second_number(int number) {
  return from_unix_ms(1'700'000'000'000) + std::chrono::seconds{number};
}

LogWriter many_tasks() {
  return [agents = thirty_two_agents(), number = 0]() mutable { return task_life(number++, agents); };
}

/// Claim after claim, each with a refusal, an edit and a release.
LogWriter one_task() {
  return [agents = thirty_two_agents(), number = 0, heads = std::vector<EventId>()]() mutable {
    std::vector<Event> events;
    const auto add = [&](int agent, Payload payload) {
      Draft draft = {numbered_task(0).hex(),  std::move(payload), {}, heads,
                     second_number(number++), Via::gate};
      heads = {events.emplace_back(sign(std::move(draft), agents[agent % agents.size()])).id};
      return heads.front();
    };
    if (number == 0) add(0, Create{{"The one task"}});
    const int holder = number / 4;
    const EventId claim = add(holder, Claim{second_number(number + 7200)});
    add(holder + 7, Collision{.holder = events.back().actor, .rival = claim});
    add(holder, Update{{.priority = holder % 5}});
    add(holder, Release{claim});
    return events;
  };
}

/// Every title differs from every other in one word of ten, which is no number.
LogWriter alike_titles() {
  return [agents = thirty_two_agents(), number = 0]() mutable {
    std::string word;
    for (int rest = ++number; rest > 0; rest /= 26) word += static_cast<char>('a' + rest % 26);
    const Create create = {{fmt::format("Fix slow parser crash when reading very long q{}x input", word)}};
    return std::vector{sign({numbered_task(number).hex(), create, {}, {}, second_number(number)},
                            agents[number % agents.size()])};
  };
}

class MinedView {
 public:
  MinedView(const LogWriter& next, int count) : database_(open_view(folder_ / "view.db")) {
    std::vector<Event> block;
    for (int made = 0; made < count; made += static_cast<int>(block.size())) {
      block.clear();
      while (std::ssize(block) < std::min(kMiningBlock, count - made))
        std::ranges::move(next(), std::back_inserter(block));
      Transaction transaction(*database_);
      ViewWriter(*database_).add(block, block.back().ts);
      transaction.commit();
    }
  }

  void each_event(const EventVisitor& visit) const { View(*database_).each_arrival(0, INT64_MAX, visit); }

  void mine() const {
    miner::TraceBuilder builder;
    each_event([&](const Event& event) { builder.add(event); });
    if (miner::mine(builder.finish()).metrics.events == 0) throw std::runtime_error("nothing was mined");
  }

 private:
  Scratch folder_;
  std::unique_ptr<Database> database_;
};

const MinedView& view_of_many_tasks() {
  static const MinedView kView(many_tasks(), events_to_mine());
  return kView;
}

/// It must be the first row, since it reads the peak of the whole process.
Row mining_memory() {
  view_of_many_tasks().mine();
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return {static_cast<double>(usage.ru_maxrss) / 1024, 1024, 1, "MiB"};
}

Row mining_against_parsing() {
  const MinedView& view = view_of_many_tasks();
  std::vector<std::string> texts;
  view.each_event([&](const Event& event) { texts.emplace_back(event.json()); });
  const auto parse = [&] {
    for (const std::string& text : texts) benchmark::DoNotOptimize(nlohmann::json::parse(text));
  };
  const std::vector<double> times = medians(kMiningRounds, {{[&] { view.mine(); }}, {parse}});
  return {times[0], times[1], 3};
}

Row mining_against_a_tenth(const MinedView& whole, const LogWriter& writer) {
  const MinedView tenth(writer, events_to_mine() / 10);
  const std::vector<double> times =
      medians(kMiningRounds, {{[&] { whole.mine(); }}, {[&] { tenth.mine(); }}});
  return {times[0], times[1], 12};
}

[[maybe_unused]] const bool kMiningRows =
    add_row("mine: peak memory, against 1 GiB", mining_memory) &&
    add_row("mine: against parsing with nlohmann_json", mining_against_parsing) &&
    add_row("mine: against a tenth of the events",
            [] { return mining_against_a_tenth(view_of_many_tasks(), many_tasks()); }) &&
    add_row("mine one task: against a tenth of the events",
            [] {
              return mining_against_a_tenth({one_task(), events_to_mine()}, one_task());
            }) &&
    add_row("mine alike titles: against a tenth of the events", [] {
      return mining_against_a_tenth({alike_titles(), events_to_mine()}, alike_titles());
    });

}  // namespace
}  // namespace grite::test
