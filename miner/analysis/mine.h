#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "miner/analysis/metrics.h"
#include "miner/detectors/modes.h"

namespace grite::miner {

struct MineOptions {
  /// Empty means all.
  std::vector<Mode> modes;
  /// Only findings that end at or after it, and metrics from it on. Earlier events still serve as evidence.
  std::optional<Timestamp> since;
  Thresholds thresholds;
  /// Called after each stage, if set.
  std::function<void(std::size_t done, std::size_t total)> progress;
};

struct Analysis {
  /// The costliest first; then by mode, subject and evidence.
  std::vector<Finding> findings;
  Metrics metrics;

  bool operator==(const Analysis&) const = default;
};

/// A pure function of its arguments: it reads no clock.
Analysis mine(const Trace& trace, const MineOptions& options = {});

}  // namespace grite::miner
