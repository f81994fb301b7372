#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>

#include "grite/commands/background.h"
#include "grite/daemon/home.h"
#include "grite/daemon/visit.h"

namespace grite {

/// Syncs a joined clone some time after a command, and not at all while there are none.
class BackgroundSync {
 public:
  using Clock = std::chrono::steady_clock;

  BackgroundSync(Clone& clone, World& world, Home& home) : clone_(clone), world_(world), home_(home) {}

  /// A command has ended. Any thread may call; it does no I/O.
  void note(std::shared_ptr<const Visit> visit);

  // One thread at a time may call these.
  /// Syncs if it is time to, and returns when that has ended.
  void step();
  /// Sends now what is waiting for its time, or for another try.
  void flush();
  /// Those of the latest client, as of the last `step`.
  const DaemonSettings& settings() const { return settings_; }

 private:
  struct Commands {
    std::shared_ptr<const Visit> latest;
    std::shared_ptr<const Visit> latest_online;
    Timestamp latest_online_at;
    /// When the first online command ended that no sync has followed.
    std::optional<Clock::time_point> waiting_since;
  };

  Commands commands();
  void read_settings(const Visit& visit);
  void attempt(bool also_to_fetch);
  /// False if there was no reason to.
  bool sync(const Commands& seen, bool also_to_fetch);
  void back_off(const std::string& error);

  Clone& clone_;
  World& world_;
  Home& home_;
  std::mutex mutex_;
  Commands commands_;

  DaemonSettings settings_;
  std::shared_ptr<const Visit> settings_of_;
  std::string settings_fault_;
  int failures_ = 0;
  std::optional<Clock::time_point> retry_at_;
};

/// How long to wait after so many failures in a row: about twice as long each time, up to about 10 minutes.
Duration retry_delay(Duration interval, int failures, World& world);

}  // namespace grite
