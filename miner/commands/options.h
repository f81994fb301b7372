#pragma once

#include <string>
#include <vector>

#include "grite/commands/arguments.h"
#include "miner/analysis/mine.h"

namespace grite::miner {

/// What the command line of `grite mine` asks for.
struct Wishes {
  MineOptions mining;
  std::vector<Mode> fail_on;
  /// As given, else by the ending of `out`, else `text`.
  std::string format;
  /// `-` is standard output.
  std::string out;
};

std::vector<Parameter> mine_parameters();

/// Throws Error (bad input).
Wishes wishes_of(const Arguments& args, Timestamp now);

}  // namespace grite::miner
