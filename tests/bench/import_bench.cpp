// Importing 10,000 tasks into a new store, against the two things that no importer can avoid: parsing each
// line and signing each event, both on one thread.

#include <fmt/core.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <random>

#include "grite/import/decoding.h"
#include "grite/import/importer.h"
#include "grite/log/git_store.h"
#include "grite/os/system_world.h"
#include "tests/bench/stopwatch.h"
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

test::Row import_ten_thousand_tasks() {
  const std::string file = generated_backlog();
  const ImportOptions options{.file_name = "generated.jsonl"};
  SystemWorld world;
  const Signer signer(KeySeed{}, "importer");
  const test::Scratch scratch;
  int round = 0;
  std::unique_ptr<Store> store;
  std::unique_ptr<Engine> engine;
  const auto new_store = [&] {
    engine.reset();
    const test::Path folder = scratch / std::to_string(++round);
    store = open_git_store(folder);
    engine = std::make_unique<Engine>(*store, folder / "view.db", world);
  };
  const auto import = [&] {
    Caller caller{.signer = std::make_shared<Signer>(signer)};
    if (import_file(*engine, caller, file, options, world.now()).created != kTasks)
      throw std::runtime_error("not every task was imported");
  };

  std::vector<std::string> events;
  const auto read_events = [&] {
    events.clear();
    engine->read([&](const View& view) {
      view.each_event({}, [&](const Event& event) { events.emplace_back(event.json()); });
    });
  };
  const auto parse_and_sign = [&] {
    for (const Passage& line : filled_lines(file)) benchmark::DoNotOptimize(nlohmann::json::parse(line.text));
    for (const std::string& event : events) benchmark::DoNotOptimize(signer.sign(event));
  };
  const std::vector<double> ms = test::medians(3, {{import, new_store}, {parse_and_sign, read_events}});
  return {ms[0], ms[1], kTargetRatio};
}

[[maybe_unused]] const bool kAdded =
    test::add_row("importing 10,000 tasks against parsing and signing them", import_ten_thousand_tasks);

}  // namespace
}  // namespace grite
