#pragma once

#include <unistd.h>

#include <csignal>
#include <string>

#include "kernels/backend/worker_link.h"

namespace grite::kernels::gpu {

/// Reports a hang and ends the process, and with it the kernel, unless it is destroyed in time. It is kept
/// here, and not by the pool, so that the time for opening the context and loading code does not count.
class Deadline {
 public:
  Deadline(const WorkerLink& link, Duration limit)
      : link_(link), message_("the kernel did not finish within " + format_duration(limit)) {
    running() = this;
    std::signal(SIGALRM, [](int) { running()->link_.trap(Fault::hang, running()->message_); });
    ::alarm(static_cast<unsigned>(std::chrono::ceil<std::chrono::seconds>(limit).count()));
  }
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline() { ::alarm(0); }

 private:
  static const Deadline*& running() {
    static const Deadline* deadline = nullptr;
    return deadline;
  }

  const WorkerLink& link_;
  std::string message_;
};

}  // namespace grite::kernels::gpu
