#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "grite/state/entry.h"

namespace grite {

/// Changes to a sorted vector, gathered so that any number of them cost one pass over it.
template <class Member>
class SetEdits {
 public:
  explicit SetEdits(std::vector<Member>& set) : set_(set) {}

  bool contains(const Member& member) const {
    const auto edit = present_.find(member);
    return edit != present_.end() ? edit->second : std::ranges::binary_search(set_, member);
  }
  void add(const Member& member) { present_[member] = true; }
  void remove(const Member& member) { present_[member] = false; }

  /// Makes the changes. Until then the vector is as it was.
  void settle() {
    if (present_.empty()) return;
    std::vector<Member> merged;
    merged.reserve(set_.size() + present_.size());
    auto old = set_.begin();
    for (const auto& [member, present] : std::exchange(present_, {})) {
      while (old != set_.end() && *old < member) merged.push_back(std::move(*old++));
      if (old != set_.end() && *old == member) ++old;
      if (present) merged.push_back(member);
    }
    std::move(old, set_.end(), std::back_inserter(merged));
    set_ = std::move(merged);
  }

 private:
  std::vector<Member>& set_;
  std::map<Member, bool> present_;
};

/// The edits of all the sets of one task, which must outlive them.
struct TaskSets {
  explicit TaskSets(Task& task)
      : labels(task.labels),
        assignees(task.assignees),
        aliases(task.aliases),
        comment_keys(task.comment_keys),
        blocked_by(task.blocked_by) {}

  void settle() {
    for (SetEdits<std::string>* set : {&labels, &assignees, &aliases, &comment_keys}) set->settle();
    blocked_by.settle();
  }

  SetEdits<std::string> labels;
  SetEdits<std::string> assignees;
  SetEdits<std::string> aliases;
  SetEdits<std::string> comment_keys;
  SetEdits<TaskId> blocked_by;
};

}  // namespace grite
