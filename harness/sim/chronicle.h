#pragma once

#include <bitset>
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "grite/event/event.h"

namespace grite::harness::sim {

/// A set of events or commits, by number. A seed that makes more than this is going round in circles.
using Marks = std::bitset<1024>;

/// Who wrote a commit, and when, by a clock that no clone's clock outruns.
struct Authorship {
  std::size_t clone = 0;
  /// When the command began, and when it wrote.
  Duration begun{};
  Duration written{};
};

struct CommitRecord {
  std::size_t number = 0;
  Authorship by;
  /// The events in its own message.
  std::vector<std::size_t> own;
  /// All that it reaches, itself included.
  Marks commits;
  Marks events;
};

/// Every commit and event that any clone has written, whether or not it entered a log, numbered in that
/// order. The checks read this, and so depend on no clone's account of its own log.
class Chronicle {
 public:
  void add(const CommitId& id, std::span<const CommitId> parents, std::string_view message,
           const Authorship& by);

  /// No commit reaches nothing.
  const CommitRecord& commit(const std::optional<CommitId>& id) const;
  const CommitRecord& commit_at(std::size_t number) const { return commits_[number]; }
  std::size_t commit_count() const { return commits_.size(); }

  const Event& event(std::size_t number) const { return events_[number]; }
  std::size_t event_count() const { return events_.size(); }
  std::optional<std::size_t> number_of(const EventId& id) const;
  /// The lowest of `marks`, which must not be empty.
  const Event& first_of(const Marks& marks) const;

 private:
  std::deque<CommitRecord> commits_;
  std::deque<Event> events_;
  std::unordered_map<CommitId, std::size_t> commit_numbers_;
  std::unordered_map<EventId, std::size_t> event_numbers_;
};

}  // namespace grite::harness::sim
