#include "harness/experiment/arm.h"

#include <fmt/format.h>

#include <array>

namespace grite::harness::experiment {

void Audit::compare(std::string_view figure, std::int64_t recorded, std::int64_t testified) {
  if (recorded == testified) return;
  mismatches.push_back(
      fmt::format("{}: {} in the log, {} by the agents' records", figure, recorded, testified));
}

std::span<const Arm> all_arms() {
  static const std::array kArms = {none_arm(), locks_arm(), locks_and_state_arm(), grite_arm(), files_arm()};
  return kArms;
}

const Arm& arm_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Arm& arm : all_arms()) {
    if (arm.name == name) return arm;
    names.push_back(arm.name);
  }
  throw Error(Exit::bad_input, fmt::format("there is no arm `{}`", name),
              fmt::format("the arms are {}", fmt::join(names, ", ")));
}

}  // namespace grite::harness::experiment
