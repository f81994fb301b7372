#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "miner/detectors/thresholds.h"
#include "miner/trace/trace.h"

namespace grite::miner {

enum class Mode : std::uint8_t {
  race_to_close,
  lock_starvation,
  conflicting_edit,
  redundant_rediscovery,
  duplicate_task,
  double_claim,
  abandoned_claim,
  zombie_write,
  claim_churn,
  convoy,
  deadlock,
  premature_close,
};

/// One thing that went wrong. Its indexes point into the trace that it was found in.
struct Finding {
  Mode mode = Mode::race_to_close;
  SubjectIndex subject = kNone;
  /// Each once, the one that it befell first.
  std::vector<ActorIndex> actors;
  /// Never empty. A long run of like events is cut short, but what proves the finding is kept.
  std::vector<StepIndex> evidence;
  /// One sentence. It may quote users' text, which is not escaped.
  std::string summary;
  Duration wasted{};
  bool visible_in_pull_requests = false;
  /// The earliest and the latest time of its evidence. An abandoned claim lasts until its hold ends.
  Timestamp start;
  Timestamp end;

  bool operator==(const Finding&) const = default;
};

/// Gives the findings of one mode, less their `mode`, `start` and `end`. Their lists may hold kNone and
/// repeats.
using Detector = std::vector<Finding>(const Trace& trace, const Thresholds& thresholds);

struct ModeInfo {
  Mode mode;
  std::string_view name;
  /// When it is found, and what to do about it: a sentence or two each.
  std::string_view meaning;
  std::string_view advice;
  Detector* detect;
};

/// In the order of Mode.
std::span<const ModeInfo> all_modes();
const ModeInfo& info_of(Mode mode);
std::string_view name_of(Mode mode);
std::optional<Mode> mode_named(std::string_view name);

}  // namespace grite::miner
