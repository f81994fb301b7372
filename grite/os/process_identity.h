#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "grite/os/fd.h"

namespace grite {

/// One process of a pid space, and no other that has or had its pid.
struct ProcessIdentity {
  pid_t pid = 0;
  /// In clock ticks since the boot.
  std::string started;
  std::string boot;

  bool operator==(const ProcessIdentity&) const = default;
};

/// Names this machine and this pid namespace, outside which a pid means nothing. Empty if /proc is missing or
/// shows another namespace.
std::string pid_space();

/// Nothing unless such a process runs. A zombie does not.
std::optional<ProcessIdentity> identify_process(pid_t pid);

inline bool is_alive(const ProcessIdentity& process) {
  return identify_process(process.pid) == process;
}

/// Whether the process is a shell, by the name of its program.
bool is_shell(pid_t pid);

/// Becomes readable when the process ends. None where the kernel has no pidfd.
Fd open_exit_fd(pid_t pid);

}  // namespace grite
