#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "miner/analysis/mine.h"

namespace grite::miner {

/// All that a format may show. Its texts are the users', and each format makes them harmless in its own way.
struct Report {
  /// The name of the repository or of the file.
  std::string source;
  Trace trace;
  Analysis analysis;
  std::optional<Timestamp> since;
  std::vector<std::string> warnings;
};

/// The findings of one mode, taken together.
struct Problem {
  Mode mode = Mode::race_to_close;
  std::int64_t count = 0;
  Duration wasted{};
  const Finding* costliest = nullptr;
};

/// The modes that were found, by the time wasted, then by count. The result points into `analysis`.
std::vector<Problem> problems_of(const Analysis& analysis);

/// A metric as people read it.
struct Headline {
  std::string label;
  std::string value;
};

std::vector<Headline> headlines_of(const Analysis& analysis);

/// What a step says beyond its kind, such as `close refused: closed by agent-3`. It may be empty.
std::string detail_of(const Trace& trace, StepIndex step);

}  // namespace grite::miner
