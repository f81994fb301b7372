#include "harness/experiment/setting.h"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "grite/base/error.h"

namespace grite::harness::experiment {
namespace {

constexpr std::array kScenarios = {
    Scenario{.name = "study"},
    Scenario{.name = "uneven", .uneven = true},
    Scenario{.name = "crashes", .crashes = true},
    Scenario{.name = "skew", .skew = true},
    Scenario{.name = "partition", .partition = true},
};

std::mt19937_64 engine_for(std::uint64_t seed, std::string_view purpose) {
  std::vector<std::uint32_t> words(purpose.begin(), purpose.end());
  words.push_back(static_cast<std::uint32_t>(seed));
  words.push_back(static_cast<std::uint32_t>(seed >> 32));
  std::seed_seq sequence(words.begin(), words.end());
  return std::mt19937_64(sequence);
}

}  // namespace

const Scenario& scenario_named(std::string_view name) {
  for (const Scenario& scenario : kScenarios) {
    if (scenario.name == name) return scenario;
  }
  throw Error(Exit::bad_input, fmt::format("there is no scenario `{}`", name),
              "`grite experiment --help` lists them");
}

Dice::Dice(std::uint64_t seed, std::string_view purpose) : engine_(engine_for(seed, purpose)) {}

}  // namespace grite::harness::experiment
