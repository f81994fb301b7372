#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "harness/agent/plan.h"

namespace grite::harness {

/// What the user asks of a run.
struct Order {
  /// Absolute: a folder of kernels, or one kernel.
  std::filesystem::path target;
  std::size_t agents = 1;
  bool clones = false;
  /// No progress, unless on a terminal.
  bool silent = false;
  /// Where the miner's report goes. Absolute, or empty for none.
  std::filesystem::path report;
  /// The run fills in its labels, its name, the check's command and the threads.
  Plan plan;
};

/// The actor that opens and audits a run's tasks.
constexpr std::string_view kRunActor = "repair";

}  // namespace grite::harness
