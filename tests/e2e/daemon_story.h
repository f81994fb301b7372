#pragma once

#include <csignal>

#include "tests/e2e/story.h"

// The words that the stories about the daemon are told in.

namespace grite::test {

inline Checkout with_daemon(const Checkout& checkout) {
  return checkout.with("GRITE_NO_DAEMON", "0");
}

inline Checkout without_daemon(const Checkout& checkout) {
  return checkout.with("GRITE_NO_DAEMON", "1");
}

/// 0 if none runs.
inline pid_t daemon_of(const Checkout& checkout) {
  return daemon_in(checkout.path() / ".git/grite");
}

inline void kill_daemon(const Checkout& checkout) {
  if (const pid_t pid = daemon_of(checkout); pid != 0) ::kill(pid, SIGKILL);
}

inline Path proc_of(pid_t pid) {
  return Path("/proc") / std::to_string(pid);
}

/// One that nobody has collected yet has ended too.
inline bool has_ended(pid_t pid) {
  std::error_code fault;
  return std::filesystem::read_symlink(proc_of(pid) / "exe", fault).empty();
}

}  // namespace grite::test
