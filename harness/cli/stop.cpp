#include "harness/cli/stop.h"

#include <poll.h>
#include <sys/prctl.h>

#include <atomic>
#include <csignal>

namespace grite::harness {
namespace {

std::atomic<int>& signal_caught() {
  static constinit std::atomic<int> signal = 0;
  return signal;
}

}  // namespace

void catch_stop_signals() {
  struct sigaction note {};
  note.sa_handler = [](int signal) { signal_caught() = signal; };
  note.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    ::sigaction(signal, nullptr, &before);
    if (before.sa_handler != SIG_IGN) ::sigaction(signal, &note, nullptr);
  }
  int at_parents_death = 0;
  if (::prctl(PR_GET_PDEATHSIG, &at_parents_death) == 0 && at_parents_death != 0)
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
}

int stop_signal() {
  return signal_caught();
}

int stopped_status() {
  constexpr int kSignalBase = 128;
  return kSignalBase + stop_signal();
}

void throw_if_interrupted() {
  if (stop_signal() != 0) throw Interrupted{};
}

void rest(Duration time) {
  throw_if_interrupted();
  ::poll(nullptr, 0, static_cast<int>(time.count()));
  throw_if_interrupted();
}

}  // namespace grite::harness
