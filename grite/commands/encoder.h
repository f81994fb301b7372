#pragma once

#include <string>
#include <vector>

#include "grite/base/json_fwd.h"
#include "grite/event/event.h"
#include "grite/state/entry.h"

// The JSON of tasks, claims and events. Its members are a public interface: add to them, never rename one.

namespace grite {

/// Encodes what depends on the time, and on whether the clone has joined a remote.
class Encoder {
 public:
  Encoder(Timestamp now, bool joined) : now_(now), joined_(joined) {}

  Timestamp now() const { return now_; }

  Json task(const Entry& entry) const;
  /// With the record that it was imported from.
  Json full_task(const Entry& entry) const;
  /// Enough to mention it beside another.
  Json task_summary(const Entry& entry) const;
  /// Null if the subject is not claimed. The claim may have expired.
  Json claim(const Entry& entry) const;

 private:
  /// The first that fits of: closed, submitted, held, deferred, blocked, ready.
  std::string_view status(const Entry& entry) const;

  Timestamp now_;
  bool joined_;
};

Json encode(const Actor& actor);
Json encode(const std::vector<TaskId>& tasks);
Json encode(const Event& event);
/// The facts of a `verification` event, side by side with its author and time.
Json encode_verification(const Event& event);
/// With the exact line of the log, so that a reader can verify it.
Json encode_signed(const Event& event);

}  // namespace grite
