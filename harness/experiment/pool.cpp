#include "harness/experiment/pool.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <set>

#include "grite/base/error.h"
#include "grite/base/text.h"

namespace grite::harness::experiment {
namespace {

constexpr std::string_view kTaskPrefix = "task-";

/// The number that follows `prefix` and ends `text`.
template <class Number>
std::optional<Number> number_after(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return std::nullopt;
  Number number{};
  const auto [end, error] = std::from_chars(text.begin() + prefix.size(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

Pool make_pool(const Setting& setting) {
  constexpr std::size_t kLongest = 4;
  constexpr std::size_t kMostNeeds = 2;
  Pool pool(setting.tasks);
  if (!setting.scenario.uneven) return pool;
  Dice dice(setting.seed, "pool");
  for (TaskNumber task = 0; task < pool.size(); ++task) {
    pool[task].length = 1 + static_cast<int>(dice.below(kLongest));
    std::set<TaskNumber> needs;
    for (std::size_t left = task == 0 ? 0 : dice.below(kMostNeeds + 1); left > 0; --left)
      needs.insert(dice.below(task));
    pool[task].needs.assign(needs.begin(), needs.end());
  }
  return pool;
}

int fewest_rounds(const Pool& pool, std::size_t agents) {
  std::vector<int> ends;
  std::size_t total = 0;
  for (const PoolTask& task : pool) {
    int start = 0;
    for (const TaskNumber need : task.needs) start = std::max(start, ends[need]);
    ends.push_back(start + task.length);
    total += static_cast<std::size_t>(task.length);
  }
  return std::max(std::ranges::max(ends), static_cast<int>((total + agents - 1) / agents));
}

std::string task_name(TaskNumber task) {
  return fmt::format("{}{}", kTaskPrefix, task);
}

TaskNumber task_number(std::string_view name) {
  if (const auto task = number_after<TaskNumber>(kTaskPrefix, name)) return *task;
  throw Error(Exit::failure, fmt::format("`{}` is no task of the pool", name));
}

std::string note_of(const Work& work) {
  return fmt::format("{} by {} in rounds {}-{}", task_name(work.task), work.agent, work.first_round,
                     work.last_round);
}

std::optional<Work> work_in(const std::string& note) {
  const std::vector<std::string_view> words = split(note, ' ');
  if (words.size() != 6) return std::nullopt;
  const std::vector<std::string_view> rounds = split(words.back(), '-');
  if (rounds.size() != 2) return std::nullopt;
  const auto task = number_after<TaskNumber>(kTaskPrefix, words[0]);
  const auto first = number_after<int>("", rounds[0]);
  const auto last = number_after<int>("", rounds[1]);
  if (!task || !first || !last) return std::nullopt;
  return Work{std::string(words[2]), *task, *first, *last};
}

std::size_t distinct_tasks(std::span<const Work> works) {
  std::set<TaskNumber> tasks;
  for (const Work& work : works) tasks.insert(work.task);
  return tasks.size();
}

std::int64_t dependency_violations(const Pool& pool, std::span<const Work> completions) {
  std::vector<int> done_in(pool.size(), INT_MAX);
  for (const Work& work : completions)
    done_in.at(work.task) = std::min(done_in.at(work.task), work.last_round);
  return std::ranges::count_if(completions, [&](const Work& work) {
    return std::ranges::any_of(pool[work.task].needs,
                               [&](TaskNumber need) { return done_in[need] >= work.first_round; });
  });
}

}  // namespace grite::harness::experiment
