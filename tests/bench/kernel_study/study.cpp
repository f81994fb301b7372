#include "tests/bench/kernel_study/study.h"

#include <fmt/format.h>

#include <atomic>
#include <future>

#include "grite/os/file.h"
#include "kernels/backend/cache.h"

namespace grite::kernels {

VerifyOptions Study::options(std::uint64_t seed) const {
  return {.backend = kStudyBackends.at(backend), .seed = seed, .cases = cases, .threads = 1};
}

std::string Study::remembered(const std::string& key, const std::function<std::string()>& measure) const {
  const std::string name = content_hash({build, backend, std::to_string(cases.value_or(0)), key}) + ".result";
  return read_file(cached_file(host, name, [&](const auto& output) { replace_file(output, measure()); }));
}

void Study::for_each(std::size_t count, const std::function<void(std::size_t)>& work) const {
  constexpr std::size_t kReports = 20;
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      if (i % (count / kReports + 1) == 0) fmt::print(stderr, "{} of {}\n", i, count);
      try {
        work(i);
      } catch (...) {
        next = count;
        throw;
      }
    }
  };
  std::vector<std::future<void>> workers(jobs);
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, drain);
  for (std::future<void>& worker : workers) worker.get();
}

std::string table_cell(std::string_view text) {
  std::string cell;
  for (const char c : text) {
    if (c == '|') cell += '\\';
    cell += c == '\n' ? ' ' : c;
  }
  return cell;
}

}  // namespace grite::kernels
