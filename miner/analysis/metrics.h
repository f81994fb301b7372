#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "miner/trace/trace.h"

namespace grite::miner {

/// By nearest rank. All zero where there is nothing to measure.
struct Percentiles {
  Duration p50{};
  Duration p90{};
  Duration p99{};
  Duration max{};

  bool operator==(const Percentiles&) const = default;
};

/// What everyone did, or one actor. A confirmation counts only among `events`.
struct Activity {
  std::int64_t events = 0;
  std::int64_t claims = 0;
  std::int64_t collisions = 0;
  /// A submit and the close that accepts it are one, by the submitter.
  std::int64_t completions = 0;
  /// Completions of a task that was already completed, and their share of all.
  std::int64_t duplicates = 0;
  double duplicate_rate = 0;
  /// Changes to a field that another actor had last set.
  std::int64_t overwrites = 0;
  /// Distinct tasks completed in an hour of the time that agents were at work.
  double goodput = 0;
  /// Of the claims that were released, finished or taken away.
  Percentiles hold;
  Percentiles wait;

  bool operator==(const Activity&) const = default;
};

struct ActorActivity : Activity {
  ActorIndex actor = kNone;

  bool operator==(const ActorActivity&) const = default;
};

/// A subject that actors contended for.
struct HotSpot {
  SubjectIndex subject = kNone;
  std::int64_t claims = 0;
  std::int64_t collisions = 0;
  std::int64_t waits = 0;
  Duration waited{};

  bool operator==(const HotSpot&) const = default;
};

struct Metrics : Activity {
  /// From the first event of an agent to the last.
  Duration span{};
  /// Jain's index of the claims won by those who asked for any: 1 if all won alike, 1/n if one won all.
  double fairness = 1;
  /// The most actors that held a claim at one time. It alone compares their clocks.
  std::int64_t peak_concurrency = 0;
  /// Those with any event, in the order of the trace.
  std::vector<ActorActivity> by_actor;
  /// At most ten each, by collisions and waits, then claims. Lock files are among the paths.
  std::vector<HotSpot> hottest_tasks;
  std::vector<HotSpot> hottest_paths;

  bool operator==(const Metrics&) const = default;
};

/// Of the steps at or after `since`.
Metrics measure(const Trace& trace, std::optional<Timestamp> since = {});

}  // namespace grite::miner
