#pragma once

#include <chrono>
#include <optional>

#include "grite/base/json_fwd.h"
#include "grite/os/child.h"

namespace grite::mcp {

using Clock = std::chrono::steady_clock;

/// One `grite --json` in a process of its own, so that it can be stopped, and shares no stream with the
/// protocol. It is killed with this object, or with this process. Failures throw Error.
class RunningCommand {
 public:
  /// `spec.argv` is the words after the program's name.
  explicit RunningCommand(ProcessSpec spec);

  /// Becomes readable when it ends. Negative where the kernel has no pidfd.
  int exit_fd() const { return child_.exit_fd(); }

  /// Asks it to end, which gives a check the time to clean up.
  void stop();

  /// True once it has ended. One that outstays `stop` is killed.
  bool has_ended() const;

  /// The envelope that it printed. To be called once, when it has ended.
  Json envelope();

 private:
  Fd out_;
  Fd err_;
  Child child_;
  std::optional<Clock::time_point> kill_at_;
};

}  // namespace grite::mcp
