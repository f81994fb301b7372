#pragma once

#include <sys/types.h>

#include <array>

#include "grite/os/fd.h"
#include "grite/os/process.h"

namespace grite {

/// Gives each signal its default effect, and blocks none. For a child, between fork and exec.
void reset_signals();

/// What waitpid(2) reported, as a shell gives it: 128 plus the signal for a process that was killed.
int shell_status(int wait_status);

/// A running program that leads its own session. Unless it was waited for, its whole group is killed with
/// this.
class Child {
 public:
  /// `streams` become its standard input, output and error; it inherits no other descriptor and no signal
  /// handling. Throws Error (environment) if it cannot be started.
  Child(const ProcessSpec& spec, std::array<int, 3> streams);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }
  /// Becomes readable when the program ends. Negative where the kernel has no pidfd.
  int exit_fd() const { return exit_fd_.get(); }
  bool has_exited() const;
  void signal_group(int signal) const;

  /// Its status as a shell gives it. Nothing else may be called afterwards.
  int wait();

 private:
  pid_t pid_ = 0;
  Fd exit_fd_;
};

}  // namespace grite
