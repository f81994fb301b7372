#pragma once

#include <deque>
#include <optional>
#include <string>

#include "grite/log/store.h"
#include "grite/view/view.h"

namespace grite {

/// The clone's events from some point on, each once, in the order in which the view took them in. It needs no
/// snapshot between two reads. A rebuilt view has another order, so its place is a commit of the log.
class EventStream {
 public:
  /// After the event with this id or prefix, or else after all that `view` has. Throws Error if there is
  /// none.
  EventStream(Store& store, const View& view, const std::optional<std::string>& after);

  /// Visits the next few events and moves past them. Returns false if there were none.
  bool advance(const View& view, const EventVisitor& visit);

 private:
  void find_new(const View& view);

  Store& store_;
  /// Of the `count_` events that `commit_` reaches, those in `due_` have yet to be visited.
  std::optional<CommitId> commit_;
  std::int64_t count_;
  std::deque<EventId> due_;
};

}  // namespace grite
