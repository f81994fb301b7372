#pragma once

#include <chrono>

#include "grite/os/child.h"
#include "harness/experiment/agent.h"

namespace grite::harness::experiment {

/// A running `grite experiment agent`. To give several an order and then hear each is a barrier.
class AgentProcess {
 public:
  /// The briefing is an order too, whose answer must be heard.
  AgentProcess(const Workplace& clone, const Briefing& briefing);
  /// Lets it end the command that it is in, so that nothing still writes to its clone.
  ~AgentProcess();
  AgentProcess(const AgentProcess&) = delete;
  AgentProcess& operator=(const AgentProcess&) = delete;

  const std::string& name() const { return name_; }
  /// How long it has spent on the orders that were heard.
  std::chrono::microseconds busy() const { return busy_; }

  void tell(const Json& order) const { channel_.send(order); }
  /// Throws Error if it failed or died, and Interrupted.
  Json hear();

  /// SIGKILL.
  void kill() const;
  /// Asks it to end, without waiting.
  void dismiss();

 private:
  AgentProcess(const Workplace& clone, std::string name, std::pair<Fd, Fd> sockets);

  std::string name_;
  Child child_;
  Channel channel_;
  std::chrono::microseconds busy_{};
};

}  // namespace grite::harness::experiment
