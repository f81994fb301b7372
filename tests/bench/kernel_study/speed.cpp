#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "grite/os/file.h"
#include "grite/os/process.h"
#include "tests/bench/kernel_study/study.h"

namespace grite::kernels {
namespace {

struct TimedVerdict {
  double seconds = 0;
  /// It passed or failed as the manifest says.
  bool expected = false;
};

TimedVerdict time_verdict(const Study& study, const std::filesystem::path& grite, const CorpusEntry& entry,
                          const std::filesystem::path& cache) {
  ProcessSpec spec{.argv = {grite, "kernel", "verify", entry.path, "--backend", study.backend},
                   .dir = entry.path.parent_path(),
                   .env = study.host.env};
  if (study.cases) spec.argv.insert(spec.argv.end(), {"--cases", std::to_string(*study.cases)});
  spec.env.set("GRITE_CACHE", cache.string());
  const auto start = std::chrono::steady_clock::now();
  const ProcessResult result = run_process(spec);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (!result.ok() && result.status != static_cast<int>(Exit::check_failed)) {
    throw Error(Exit::failure, fmt::format("{} got no verdict: {}", entry.file, result.err));
  }
  return {taken.count(),
          result.ok() ? entry.accepts("pass", kStudyBackends.at(study.backend)) : !entry.correct()};
}

void print_times(std::string_view name, std::vector<double> seconds) {
  if (seconds.empty()) return;
  std::ranges::sort(seconds);
  fmt::print("| {} | {} | {:.2f} | {:.2f} | {:.2f} |\n", name, seconds.size(), seconds[seconds.size() / 2],
             seconds[seconds.size() * 9 / 10], seconds.back());
}

}  // namespace

bool speed(const Study& study, const std::filesystem::path& grite, bool one_cache) {
  const std::filesystem::path cache = temporary_name(study.host.cache / "speed");
  std::vector<double> all;
  std::vector<double> correct;
  std::vector<double> wrong;
  bool expected = true;
  fmt::print("| Kernel | Verdict | Seconds |\n|---|---|--:|\n");
  for (const CorpusEntry& entry : study.kernels) {
    make_directories(cache, 0700);
    const TimedVerdict timed = time_verdict(study, grite, entry, cache);
    if (!one_cache) std::filesystem::remove_all(cache);
    fmt::print("| {} | {}`{}` | {:.2f} |\n", entry.file, timed.expected ? "" : "**not** ", entry.verdict,
               timed.seconds);
    expected = expected && timed.expected;
    all.push_back(timed.seconds);
    (entry.correct() ? correct : wrong).push_back(timed.seconds);
  }
  std::filesystem::remove_all(cache);
  fmt::print("\n| Kernels | Count | Median, s | 90th percentile, s | Slowest, s |\n|---|--:|--:|--:|--:|\n");
  print_times("correct", correct);
  print_times("wrong", wrong);
  print_times("all", all);
  return expected;
}

}  // namespace grite::kernels
