#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "grite/commands/context.h"
#include "grite/commands/progress_bar.h"
#include "miner/trace/trace.h"

// Where the events come from. The same events give the same trace from either.

namespace grite::miner {

/// An event of an export that its signature does not vouch for.
struct Rejection {
  std::int64_t line = 0;
  std::string reason;
};

Trace trace_repository(Context& context, ProgressBar& progress);

/// Reads the file that the command line names, or standard input for `-`, and needs no repository.
/// Throws Error (bad input) if it is truncated, is no export, or has no signatures.
Trace trace_export(const Context& context, const std::string& name, ProgressBar& progress,
                   std::vector<Rejection>& rejected);

}  // namespace grite::miner
