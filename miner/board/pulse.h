#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "grite/os/fd.h"
#include "grite/presence/site.h"

namespace grite::board {

/// Follows a clone, and counts each change that a page must show: a write, a fetch that brought something,
/// the end of a lease, and the remote's failing or answering again. Any thread may call.
class Pulse {
 public:
  struct Beat {
    std::int64_t number = 0;
    /// Why the remote cannot be fetched from. Empty if it can.
    std::string trouble;
  };

  Pulse();

  Beat last() const;

  /// Calls `on_beat` after each change, at most ten times a second, until `stop`. In a joined clone it
  /// fetches, and waits for a fetch under way before it returns. Throws Error if the clone can no longer be
  /// read.
  void follow(const Site& site, const Caller& caller, const std::function<void()>& on_beat);
  void stop() const;

 private:
  bool stops_within(Duration time) const;

  Fd stop_;
  mutable std::mutex mutex_;
  Beat last_;
};

}  // namespace grite::board
