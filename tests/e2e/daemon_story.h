#pragma once

#include <csignal>

#include "tests/e2e/story.h"
#include "tests/support/processes.h"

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

}  // namespace grite::test
