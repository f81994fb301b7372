#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>

#include "grite/os/fd.h"
#include "grite/os/process.h"

namespace grite {

/// A program that stands in for this process: it has its terminal and streams, and gets its signals. For a
/// process with one thread. Failures throw Error.
class Foreground {
 public:
  /// Of `spec`, only `argv`, `dir` and `env` count.
  /// The child exists from now on, but runs nothing until `start`, and nothing at all without it.
  explicit Foreground(const ProcessSpec& spec);
  Foreground(const Foreground&) = delete;
  Foreground& operator=(const Foreground&) = delete;
  /// Signals reach this process again; those that came too late for the program are dropped.
  ~Foreground();

  pid_t pid() const { return pid_; }

  /// Returns 0, or the `errno` value that kept the program from starting.
  int start();
  /// Passes signals on. Returns the status as a shell gives it, or nothing if it still runs, after `at_most`
  /// or a signal.
  std::optional<int> wait(Duration at_most);

 private:
  pid_t pid_ = 0;
  /// Carries the word to start one way, and a failure to do so the other.
  Fd line_;
  sigset_t caught_{};
  sigset_t mask_before_{};
};

}  // namespace grite
