#pragma once

#include <map>

#include "grite/state/state.h"

namespace grite {

/// A state with some entries replaced, to judge a request against changes that are not in the log yet.
/// The relations of other tasks stay as they are: a close that may yet fail unblocks nothing.
class Overlay : public State {
 public:
  explicit Overlay(const State& base) : base_(base) {}

  void put(Entry entry);
  bool changed(const Subject& subject) const { return entries_.contains(subject); }
  bool empty() const { return entries_.empty(); }

  std::optional<Entry> entry(const Subject& subject) const override;
  /// Leaves out the replaced entries.
  void each_ready(const ReadyQuery& query, const EntryVisitor& visit) const override;
  /// A claim that a replaced entry has ended is still visited, since the ending may yet fail.
  void each_claimed(const EntryVisitor& visit) const override;
  std::vector<TaskId> children(const TaskId& task) const override;

 private:
  const State& base_;
  std::map<Subject, Entry> entries_;
};

}  // namespace grite
