#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "grite/base/id.h"
#include "grite/base/time.h"

namespace grite {

/// The order of one subject's events, and which of them follow which.
class History {
 public:
  /// What the order needs of an event. `after` must outlive the constructor.
  struct Node {
    EventId id;
    Timestamp ts;
    std::span<const EventId> after;
  };

  /// `nodes` may come in any order, and more than once. A parent that is not among them is ignored.
  explicit History(std::span<const Node> nodes);

  /// Indexes into `nodes`, by depth, then time, then id. Each event is there once.
  const std::vector<std::uint32_t>& order() const { return order_; }
  /// Of the event at this place in `order`.
  std::uint32_t depth(std::size_t place) const { return places_[place].depth; }
  /// The events that no other follows, sorted.
  const std::vector<EventId>& heads() const { return heads_; }

  /// Whether `earlier` is `later` or is reached from it along `after`. False if either is unknown.
  /// Constant time where the history between them is a line. One thread at a time.
  bool reaches(const EventId& later, const EventId& earlier) const;

 private:
  struct Place {
    std::vector<std::uint32_t> parents;
    std::uint32_t depth = 0;
    /// It reaches every place below this one.
    std::uint32_t floor = 0;
    /// The first place of the unbranched run that it is on.
    std::uint32_t run = 0;
  };

  void link(std::span<const Node> nodes, const std::vector<std::uint32_t>& depths);

  std::vector<std::uint32_t> order_;
  std::vector<Place> places_;
  std::unordered_map<EventId, std::uint32_t> place_of_;
  std::vector<EventId> heads_;
  /// For each run, the target that it was last searched for, and whether its parents reach that.
  mutable std::vector<std::uint32_t> answers_;
};

}  // namespace grite
