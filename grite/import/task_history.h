#pragma once

#include <optional>
#include <vector>

#include "grite/import/record.h"
#include "grite/view/view.h"

namespace grite {

/// A task's events, told apart into what imports brought and what was done in grite.
class TaskHistory {
 public:
  TaskHistory(const View& view, const Subject& subject);

  /// In the fold's order.
  const std::vector<Event>& events() const { return events_; }

  /// The time of the latest event made in grite that is a `Kind` and for which `test` holds.
  template <class Kind, class Test>
  std::optional<Timestamp> last(const Test& test) const {
    std::optional<Timestamp> latest;
    for (const std::size_t index : own_) {
      const Event& event = events_[index];
      if (const auto* payload = event.as<Kind>(); payload && test(*payload) && latest < event.ts)
        latest = event.ts;
    }
    return latest;
  }
  template <class Kind>
  std::optional<Timestamp> last() const {
    return last<Kind>([](const Kind&) { return true; });
  }

  /// The time of the latest event made in grite, of any kind.
  std::optional<Timestamp> last_change() const;
  /// Whether an event was made in grite at exactly `time`.
  bool changed_at(Timestamp time) const;

  /// The body that came with `origin`, in the same event.
  std::optional<std::string> body_with(const Origin& origin) const;

 private:
  std::vector<Event> events_;
  /// The places in `events_` of those made in grite.
  std::vector<std::size_t> own_;
};

/// Who wrote what, and when. `event` is a Comment.
RecordComment comment_in(const Event& event);

}  // namespace grite
