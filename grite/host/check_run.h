#pragma once

#include <string>

#include "grite/host/settings.h"

namespace grite {

struct CheckResult {
  /// As a shell gives it.
  int status = 0;
  bool timed_out = false;
  /// The last 4 KiB of both streams, as UTF-8 with secrets masked.
  std::string output;
  Duration took{};
};

/// Runs the command with `sh -c` in `dir`, with `argument` as `$1` and no input. However it ends, its process
/// group is killed. SIGINT, SIGTERM, SIGHUP and SIGQUIT stop it and then take their usual effect, so only a
/// process that serves one caller may call this. Throws Error (environment) if `sh` cannot be started.
CheckResult run_check(const CheckCommand& check, const std::string& argument,
                      const std::filesystem::path& dir, const Environment& env);

}  // namespace grite
