#include <fmt/format.h>

#include <tuple>
#include <utility>

#include "miner/detectors/detectors.h"
#include "miner/detectors/evidence.h"

namespace grite::miner {
namespace {

/// Of the holds that an actor has at once and that others want, the newest this many are followed.
constexpr std::size_t kHoldsFollowed = 64;

/// The holder of `from` was kept out by the hold `setback->hold`.
struct Need {
  HoldIndex from = kNone;
  const Setback* setback = nullptr;
};

/// By the holder's own clock: another actor's step cannot be placed on it.
Timestamp held_until(const Trace& trace, const Hold& hold) {
  const bool own_end = hold.ended_by != kNone && trace.steps[hold.ended_by].actor == hold.actor;
  return own_end ? hold.end : hold.expires.value_or(hold.end);
}

/// By `from`. Only a hold that keeps someone out can be part of a cycle.
std::vector<Need> needs_of(const Trace& trace) {
  // Each actor's holds and setbacks along its own clock. A hold has no setback.
  std::vector<std::tuple<ActorIndex, Timestamp, bool, StepIndex, Need>> moments;
  std::vector<bool> wanted(trace.holds.size());
  for (const std::vector<Setback>* setbacks : {&trace.collisions, &trace.waits}) {
    for (const Setback& setback : *setbacks) {
      if (!is_behind_hold(trace, setback)) continue;
      const Step& step = trace.steps[setback.step];
      const Hold& hold = trace.holds[setback.hold];
      if (hold.actor == step.actor) continue;
      moments.emplace_back(step.actor, step.ts, true, setback.step, Need{kNone, &setback});
      if (!wanted[setback.hold])
        moments.emplace_back(hold.actor, hold.start, false, hold.claim, Need{setback.hold});
      wanted[setback.hold] = true;
    }
  }
  std::ranges::sort(moments, {}, [](const auto& one) {
    return std::tie(get<0>(one), get<1>(one), get<2>(one), get<3>(one));
  });

  std::vector<Need> needs;
  std::vector<HoldIndex> held;
  HoldIndex last_needed = kNone;
  for (const auto& [actor, time, refused, step, need] : moments) {
    std::erase_if(held, [&trace, who = actor, now = time](HoldIndex hold) {
      return trace.holds[hold].actor != who || held_until(trace, trace.holds[hold]) <= now;
    });
    if (!refused) {
      if (held.size() == kHoldsFollowed) held.erase(held.begin());
      held.push_back(need.from);
      last_needed = kNone;
    } else if (std::exchange(last_needed, need.setback->hold) != need.setback->hold) {
      for (const HoldIndex hold : held) needs.push_back({hold, need.setback});
    }
  }
  std::ranges::stable_sort(needs, {}, &Need::from);
  return needs;
}

Finding deadlock_of(const Trace& trace, const std::vector<Need>& cycle) {
  Finding finding = {.subject = trace.holds[cycle.front().from].subject};
  for (const Need& need : cycle) {
    const Hold& hold = trace.holds[need.from];
    finding.actors.push_back(hold.actor);
    finding.evidence.insert(finding.evidence.end(), {hold.claim, need.setback->step});
    const Duration stuck =
        elapsed(trace.steps[need.setback->step].ts, std::min(hold.end, held_until(trace, hold)));
    finding.wasted += need.setback->waited > Duration{} ? need.setback->waited : stuck;
  }
  keep_distinct(finding.actors);
  finding.summary = fmt::format("{} each held what the next was refused, starting with {}",
                                names_of(trace, finding.actors), trace.label(finding.subject));
  return finding;
}

/// A depth-first search that reports cycles with no hold in common.
class CycleSearch {
 public:
  explicit CycleSearch(const Trace& trace)
      : trace_(trace), needs_(needs_of(trace)), depths_(trace.holds.size(), kUnvisited) {}

  std::vector<Finding> run() {
    for (const Need& need : needs_) {
      if (depths_[need.from] == kUnvisited) enter(need.from);
      while (!path_.empty()) advance();
    }
    return std::move(findings_);
  }

 private:
  static constexpr std::uint32_t kUnvisited = kNone;
  static constexpr std::uint32_t kLeft = kNone - 1;

  struct Visit {
    HoldIndex hold;
    /// The place in `needs_` after the one being followed.
    std::size_t next;
  };

  void enter(HoldIndex hold) {
    depths_[hold] = static_cast<std::uint32_t>(path_.size());
    path_.push_back({hold, static_cast<std::size_t>(std::ranges::lower_bound(needs_, hold, {}, &Need::from) -
                                                    needs_.begin())});
  }

  void advance() {
    Visit& visit = path_.back();
    if (visit.next == needs_.size() || needs_[visit.next].from != visit.hold) {
      depths_[visit.hold] = kLeft;
      path_.pop_back();
      reported_ = std::min(reported_, path_.size());
      return;
    }
    const HoldIndex target = needs_[visit.next++].setback->hold;
    const std::uint32_t depth = depths_[target];
    if (depth == kUnvisited) return enter(target);
    if (depth == kLeft || depth < reported_) return;
    std::vector<Need> cycle;
    for (const Visit& member : std::span(path_).subspan(depth)) cycle.push_back(needs_[member.next - 1]);
    findings_.push_back(deadlock_of(trace_, cycle));
    reported_ = path_.size();
  }

  const Trace& trace_;
  std::vector<Need> needs_;
  std::vector<std::uint32_t> depths_;
  std::vector<Visit> path_;
  /// A cycle through the path below this depth would share a hold with one that is reported.
  std::size_t reported_ = 0;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> find_deadlock(const Trace& trace, const Thresholds& /*thresholds*/) {
  return CycleSearch(trace).run();
}

}  // namespace grite::miner
