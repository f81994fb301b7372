#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>
#include <variant>

#include "grite/base/time.h"

namespace grite::miner {

/// Where the detectors draw their lines. kThresholdFlags says what each one means.
struct Thresholds {
  std::int64_t refusals = 3;
  Duration long_wait = std::chrono::minutes(10);
  std::int64_t churn = 3;
  std::int64_t convoy = 3;
  std::int64_t sweep = 5;
  Duration reopened_within = std::chrono::hours(1);
  std::int64_t similarity = 80;
};

/// The flag that sets one threshold. Its default is `Thresholds{}.*member`.
struct ThresholdFlag {
  /// Without the dashes.
  std::string_view name;
  std::string_view help;
  std::variant<std::int64_t Thresholds::*, Duration Thresholds::*> member;
  /// The values that make sense for a number.
  std::int64_t least = 1;
  std::int64_t most = 1'000'000'000;
};

inline constexpr ThresholdFlag kThresholdFlags[] = {
    {"refusals", "Refusals in a row that are lock_starvation", &Thresholds::refusals},
    {"long-wait", "A wait this long is lock_starvation", &Thresholds::long_wait},
    {"churn", "Claims without a close that are claim_churn", &Thresholds::churn, 2},
    {"convoy", "Actors behind one hold that are a convoy", &Thresholds::convoy, 2},
    {"sweep", "Lock files removed by one commit that are abandoned claims", &Thresholds::sweep, 2},
    {"reopened-within", "A close that another actor undoes this soon is a premature_close",
     &Thresholds::reopened_within},
    {"similarity", "Percent of their words that two titles share to be a duplicate_task",
     &Thresholds::similarity, 50, 100},
};

}  // namespace grite::miner
