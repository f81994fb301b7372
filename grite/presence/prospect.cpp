#include "grite/presence/prospect.h"

#include <algorithm>
#include <unordered_set>

#include "grite/base/error.h"
#include "grite/state/path_holds.h"

namespace grite {
namespace {

bool has_labels(const Entry& entry, const std::vector<std::string>& labels) {
  return entry.is_task && std::ranges::all_of(labels, [&](const std::string& label) {
           return std::ranges::binary_search(entry.task.labels, label);
         });
}

/// Goes from wanted tasks through all that must close before them, until it finds work underway.
class BlockerSearch {
 public:
  BlockerSearch(const View& view, Timestamp now) : view_(view), now_(now), holds_(view, now, false) {}

  /// Returns whether to go on.
  bool from(const Entry& wanted) {
    if (seen_.insert(wanted.task.id).second) visit(wanted);
    while (!open_.empty() && found_ != Prospect::underway) {
      const auto entry = view_.entry(subject_of(open_.back()));
      open_.pop_back();
      if (entry && entry->is_task) visit(*entry);
    }
    return found_ != Prospect::underway;
  }

  Prospect found() const { return found_; }

 private:
  void visit(const Entry& entry) {
    if (entry.closed()) return;
    const Turn* turn = entry.standing.current();
    const bool waits = entry.relations.blocked || entry.relations.open_child;
    if ((turn != nullptr && (turn->phase == Phase::submitted || turn->live(now_))) ||
        (!waits && holds_.overlapping(globs_of(entry, {}), entry.subject) != nullptr)) {
      found_ = Prospect::underway;
    } else if (waits) {
      add(entry.task.blocked_by);
      add(view_.children(entry.task.id));
      add_inherited(entry.task);
    } else if (!entry.relations.deferred) {
      found_ = Prospect::unattended;
    }
  }

  void add_inherited(const Task& task) {
    for (auto at = task.parent; at && ancestors_.insert(*at).second;) {
      const Task ancestor = view_.entry_or_empty(subject_of(*at)).task;
      add(ancestor.blocked_by);
      at = ancestor.parent;
    }
  }

  void add(const std::vector<TaskId>& tasks) {
    for (const TaskId& task : tasks) {
      if (seen_.insert(task).second) open_.push_back(task);
    }
  }

  const View& view_;
  Timestamp now_;
  PathHolds holds_;
  std::vector<TaskId> open_;
  std::unordered_set<TaskId> seen_;
  std::unordered_set<TaskId> ancestors_;
  Prospect found_ = Prospect::none;
};

/// What an accepted claim takes.
struct Prize {
  Entry entry;
  std::vector<Glob> globs;
};

std::vector<Prize> prizes_of(const View& view, const Decision& decision) {
  std::vector<Prize> prizes;
  for (const Draft& draft : decision.drafts) {
    const auto* claim = std::get_if<Claim>(&draft.payload);
    if (claim == nullptr) continue;
    const Entry entry = view.entry_or_empty(draft.subject);
    prizes.push_back({entry, globs_of(entry, *claim)});
  }
  return prizes;
}

bool excludes(const Prize& a, const Prize& b) {
  return a.entry.subject == b.entry.subject || std::ranges::any_of(a.globs, [&](const Glob& one) {
           return std::ranges::any_of(b.globs, [&](const Glob& other) { return overlap(one, other); });
         });
}

}  // namespace

Prospect prospect_of(const View& view, const Request& request, Timestamp now) {
  const auto* claim = std::get_if<ClaimRequest>(&request);
  // Only a claim keeps a path from anyone.
  if (claim == nullptr) return Prospect::underway;
  BlockerSearch search(view, now);
  if (claim->task) {
    search.from(view.entry_or_empty(subject_of(*claim->task)));
    return search.found();
  }
  const auto from_wanted = [&](const Entry& entry) {
    return !has_labels(entry, claim->labels) || entry.relations.deferred || search.from(entry);
  };
  // The claimed tasks are few, and mostly settle it.
  view.each_claimed(from_wanted);
  if (search.found() != Prospect::underway) view.each_task({.labels = claim->labels}, from_wanted);
  return search.found();
}

std::optional<Ticket> first_rival(const View& view, const std::vector<Ticket>& tickets,
                                  const Request& request, const Decision& decision,
                                  Circumstances circumstances) {
  const std::vector<Prize> own = prizes_of(view, decision);
  const auto* claim = std::get_if<ClaimRequest>(&request);
  // At a gate, the choice among ready tasks may fall on another than `decision` has.
  const bool picks_freely = claim != nullptr && !claim->task && circumstances.at_gate;
  const auto contested = [&](const Prize& prize) {
    return (picks_freely && has_labels(prize.entry, claim->labels)) ||
           std::ranges::any_of(own, [&](const Prize& mine) { return excludes(mine, prize); });
  };
  for (const Ticket& ticket : tickets) {
    circumstances.actor = ticket.actor;
    try {
      if (std::ranges::any_of(prizes_of(view, decide(view, ticket.request, circumstances)), contested))
        return ticket;
    } catch (const Error&) {
      // Its own waiter will be told what is wrong with it.
      continue;
    }
  }
  return std::nullopt;
}

std::optional<Timestamp> next_expiry(const View& view, Timestamp now) {
  std::optional<Timestamp> first;
  view.each_claimed([&](const Entry& entry) {
    const Turn* turn = entry.standing.current();
    if (turn != nullptr && turn->live(now) && (!first || turn->lease.end() < *first))
      first = turn->lease.end();
    return true;
  });
  return first;
}

}  // namespace grite
