#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "grite/engine/engine.h"
#include "grite/host/settings.h"

// What commands know of the daemon's background work, whether or not a daemon runs.

namespace grite {

struct DaemonSettings {
  /// `grite.idle`.
  Duration idle = std::chrono::minutes{10};
  /// `grite.syncInterval`. Absent: off.
  std::optional<Duration> sync_interval = std::chrono::seconds{15};

  /// Throws Error (bad input) for a value that makes no sense.
  static DaemonSettings from(const Settings& settings);
};

/// Gives the daemon with this pid another idle time than `grite.idle`. Zero: it never exits by itself.
void override_idle(Store& store, int pid, Duration idle);
std::optional<Duration> idle_override(Store& store, int pid);

/// How background sync last fared.
struct SyncRecord {
  std::optional<Timestamp> last_success;
  /// Empty unless the last try failed.
  std::string error;
  std::optional<Timestamp> next_try;

  static SyncRecord load(Store& store);
  void save(Store& store) const;
};

/// A warning, if background sync is failing and events have waited for over 10 minutes.
std::optional<std::string> stalled_sync_warning(Store& store, Engine& engine, Timestamp now);

}  // namespace grite
