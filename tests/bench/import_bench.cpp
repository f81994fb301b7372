// Importing 10,000 tasks into a new store, against the two things that no importer can avoid: parsing each
// line and signing each event, both on one thread. The target is a `ratio` under 3.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <random>

#include "grite/import/decoding.h"
#include "grite/import/planner.h"
#include "grite/log/git_store.h"
#include "grite/os/system_world.h"
#include "tests/support/scratch.h"

namespace grite {
namespace {

constexpr int kTasks = 10'000;
constexpr double kTargetRatio = 3;

/// Half are closed, half have a blocker, half have a parent, and one in ten has a comment.
std::string generated_backlog() {
  std::mt19937 random(1);
  const auto words = [&](std::size_t count) {
    std::string text;
    while (count-- > 0) text += fmt::format("w{}{}", random() % 10'000, random() % 12 == 0 ? '\n' : ' ');
    return text;
  };
  const auto id_of = [](std::size_t number) { return fmt::format("bench-{}", number); };
  std::string file;
  for (int i = 0; i < kTasks; ++i) {
    const std::string time = format_rfc3339(from_unix_ms(1'700'000'000'000) + std::chrono::minutes{i});
    nlohmann::json issue = {{"id", id_of(i)},
                            {"title", fmt::format("Task number {} of the generated backlog", i)},
                            {"description", words(random() % 300)},
                            {"status", random() % 2 == 0 ? "open" : "closed"},
                            {"priority", random() % 5},
                            {"issue_type", "task"},
                            {"created_at", time},
                            {"created_by", fmt::format("agent-{}", random() % 20)},
                            {"updated_at", time},
                            {"labels", {fmt::format("area-{}", random() % 10)}}};
    const auto depend = [&](std::size_t other, const char* type) {
      issue["dependencies"].push_back(
          {{"issue_id", id_of(i)}, {"depends_on_id", id_of(other)}, {"type", type}, {"created_at", time}});
    };
    constexpr int kEpics = 200;
    if (i > kEpics && random() % 2 == 0) depend(kEpics + random() % (i - kEpics), "blocks");
    if (i > kEpics && random() % 2 == 0) depend(random() % kEpics, "parent-child");
    if (i % 10 == 0)
      issue["comments"].push_back({{"author", "agent-0"}, {"text", words(30)}, {"created_at", time}});
    file += issue.dump() + '\n';
  }
  return file;
}

double milliseconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void import_ten_thousand_tasks(benchmark::State& state) {
  const std::string file = generated_backlog();
  const ImportOptions options{.file_name = "generated.jsonl"};
  SystemWorld world;
  std::map<std::string, double> ms;
  for ([[maybe_unused]] auto round : state) {
    const test::Scratch scratch;
    const auto store = open_git_store(scratch.path());
    Engine engine(*store, scratch / "view.db", world);
    Caller caller{.signer = engine.keyring().signer("importer"), .request = world.random_id<RequestId>()};

    // The first two stages on their own, which also yields the events for the baseline to sign.
    Remarks remarks(options);
    const Format& format = choose_format(options, file);
    std::vector<Record> records;
    PlannedImport planned;
    ms["read_ms"] += milliseconds_of([&] { records = format.read(decode_text(file, remarks), remarks); });
    engine.read([&](const View& view) {
      ms["plan_ms"] +=
          milliseconds_of([&] { planned = plan_import(view, records, format, world.now(), remarks); });
    });

    ms["parse_ms"] += milliseconds_of([&] {
      for (const Passage& line : filled_lines(file))
        benchmark::DoNotOptimize(nlohmann::json::parse(line.text));
    });
    ms["sign_ms"] += milliseconds_of([&] {
      for (const Event& event : planned.plan.imported)
        benchmark::DoNotOptimize(caller.signer->sign(event.json()));
    });

    ImportReport report;
    const double import_ms =
        milliseconds_of([&] { report = import_file(engine, caller, file, options, world.now()); });
    if (report.created != kTasks) return state.SkipWithError("not every task was imported");
    ms["import_ms"] += import_ms;
    state.SetIterationTime(import_ms / 1000);
    state.counters["events"] = static_cast<double>(planned.plan.imported.size());
  }
  ms["store_and_view_ms"] = ms["import_ms"] - ms["read_ms"] - ms["plan_ms"];
  for (const auto& [name, total] : ms) state.counters[name] = {total, benchmark::Counter::kAvgIterations};
  const double ratio = ms["import_ms"] / (ms["parse_ms"] + ms["sign_ms"]);
  state.counters["ratio"] = ratio;
  state.SetLabel(ratio < kTargetRatio ? "target met" : "TARGET MISSED");
}

BENCHMARK(import_ten_thousand_tasks)->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(3);

}  // namespace
}  // namespace grite
