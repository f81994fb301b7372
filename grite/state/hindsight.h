#pragma once

#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "grite/event/event.h"
#include "grite/state/history.h"

namespace grite {

/// What a whole fold knows beyond the entry so far. An event that follows all others needs none of it, and
/// is applied with a default one.
struct Hindsight {
  const History* history = nullptr;

  /// The claims, submits and closes that a release or reopen has named so far.
  std::unordered_set<EventId> ended;
  /// The gated claim, submit or close that counted last.
  const Event* boundary = nullptr;
  /// For each member of each set, the events that added it and that no remove has reached.
  std::map<std::pair<std::size_t, std::string>, std::vector<EventId>> adds;

  bool reaches(const EventId& later, const EventId& earlier) const {
    return history == nullptr || history->reaches(later, earlier);
  }
};

}  // namespace grite
