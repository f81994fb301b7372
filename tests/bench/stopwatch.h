#pragma once

#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "grite/os/file.h"
#include "tests/support/child.h"

namespace grite::test {

inline double milliseconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// Runs a program with nothing in between, and returns what it printed. Throws unless it exits with 0.
inline std::string run_bare(const Path& directory, Args args) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("no pipe");
  const Fd output(ends[0]);
  Fd input(ends[1]);
  std::vector<char*> argv;
  for (std::string& arg : args) argv.push_back(arg.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, input.get(), stream);
  pid_t pid = 0;
  int status = posix_spawnp(&pid, argv.front(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  input.reset();
  std::string text = read_all(output.get(), "a pipe");
  if (status == 0) ::waitpid(pid, &status, 0);
  if (status != 0) throw std::runtime_error(fmt::format("`{}` failed: {}", fmt::join(args, " "), text));
  return text;
}

/// The first id in grite's JSON, which is the task's.
inline std::string task_id_in(const std::string& json) {
  constexpr std::string_view kMember = R"("id":")";
  return json.substr(json.find(kMember) + kMember.size(), 32);
}

/// One step of a comparison. Only `timed` is.
struct Trial {
  std::function<void()> timed;
  std::function<void()> before = [] {};
};

/// The median milliseconds of each, run in turn so that all meet the same noise. The first round only warms
/// up.
inline std::vector<double> medians(int rounds, const std::vector<Trial>& trials) {
  std::vector<std::vector<double>> samples(trials.size());
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t i = 0; i < trials.size(); ++i) {
      trials[i].before();
      const double ms = milliseconds_of(trials[i].timed);
      if (round > 0) samples[i].push_back(ms);
    }
  }
  std::vector<double> middles;
  for (std::vector<double>& times : samples) {
    std::ranges::sort(times);
    middles.push_back(times[times.size() / 2]);
  }
  return middles;
}

/// A row of scripts/bench. The target is met when `grite` is at most `limit` times `baseline`.
struct Row {
  double grite = 0;
  double baseline = 0;
  double limit = 1;
  std::string unit = "ms";
};

/// Registers a benchmark that runs once and reports a Row. Without a row it is skipped, for the reason
/// `missing`.
inline bool add_row(const std::string& name, const std::function<std::optional<Row>()>& measure,
                    const std::string& missing = {}) {
  benchmark::RegisterBenchmark(name.c_str(), [measure, missing](benchmark::State& state) {
    std::optional<Row> row;
    while (state.KeepRunning()) row = measure();
    if (!row) return state.SetLabel("skipped: " + missing);
    state.counters["grite"] = row->grite;
    state.counters["baseline"] = row->baseline;
    state.counters["limit"] = row->limit;
    state.SetLabel(row->unit);
  })->Iterations(1);
  return true;
}

}  // namespace grite::test
