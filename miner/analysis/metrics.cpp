#include "miner/analysis/metrics.h"

#include <array>
#include <tuple>
#include <utility>

namespace grite::miner {
namespace {

constexpr std::size_t kHotSpots = 10;

Percentiles percentiles_of(std::vector<Duration>& durations) {
  if (durations.empty()) return {};
  const auto at = [&](std::size_t percent) {
    const auto nth =
        durations.begin() + static_cast<std::ptrdiff_t>((durations.size() * percent + 99) / 100 - 1);
    std::ranges::nth_element(durations, nth);
    return *nth;
  };
  return {at(50), at(90), at(99), at(100)};
}

/// An Activity in the making.
struct Tally {
  Activity activity;
  std::vector<Duration> holds;
  std::vector<Duration> waits;
  std::int64_t tasks_completed = 0;
  SubjectIndex last_completed = kNone;
  bool asked = false;

  Activity finish(Duration span) {
    const auto share = [](std::int64_t part, double whole) {
      return whole > 0 ? static_cast<double>(part) / whole : 0;
    };
    activity.duplicate_rate = share(activity.duplicates, static_cast<double>(activity.completions));
    activity.goodput = share(tasks_completed, std::chrono::duration<double, std::ratio<3600>>(span).count());
    activity.hold = percentiles_of(holds);
    activity.wait = percentiles_of(waits);
    return activity;
  }
};

class Meter {
 public:
  Meter(const Trace& trace, Timestamp since)
      : trace_(trace), since_(since), by_actor_(trace.actors.size()), spots_(trace.subjects.size()) {}

  Metrics measure() {
    const Duration span = count_steps();
    count_claims();
    count_setbacks();
    count_completions();
    count_overwrites();
    Metrics metrics = {all_.finish(span), span, fairness(), peak_concurrency()};
    for (ActorIndex actor = 0; actor < by_actor_.size(); ++actor) {
      if (by_actor_[actor].activity.events > 0)
        metrics.by_actor.push_back({by_actor_[actor].finish(span), actor});
    }
    metrics.hottest_tasks = hottest(true);
    metrics.hottest_paths = hottest(false);
    return metrics;
  }

 private:
  /// Applies `change` to the tally of all and to that of the step's actor. False if the step is too early.
  template <class Change>
  bool count(StepIndex at, const Change& change) {
    const Step& step = trace_.steps[at];
    if (step.ts < since_) return false;
    change(all_);
    change(by_actor_[step.actor]);
    return true;
  }

  /// Returns the time that agents were at work. Lock files are their work too; other imports are not.
  Duration count_steps() {
    Timestamp first = trace_.end;
    Timestamp last = trace_.start;
    for (StepIndex at = 0; at < trace_.steps.size(); ++at) {
      const Step& step = trace_.steps[at];
      if (!count(at, [](Tally& tally) { ++tally.activity.events; }) || step.kind == Kind::import) continue;
      if (step.via == Via::import && trace_.subjects[step.subject].type != TracedSubject::Type::lockfile)
        continue;
      first = std::min(first, step.ts);
      last = std::max(last, step.ts);
    }
    return elapsed(first, last);
  }

  void count_claims() {
    for (const Hold& hold : trace_.holds) {
      const bool measured = hold.ending != Ending::open && hold.ending != Ending::untold;
      const bool counted = count(hold.claim, [&](Tally& tally) {
        ++tally.activity.claims;
        tally.asked = true;
        if (measured) tally.holds.push_back(hold.length());
      });
      if (counted) ++spots_[hold.subject].claims;
    }
  }

  /// The subject that was in the way, which an overlap of paths makes another than the one asked for.
  HotSpot& spot_of(const Setback& setback) {
    return spots_[trace_.steps[setback.rival != kNone ? setback.rival : setback.step].subject];
  }

  void count_setbacks() {
    for (const Setback& collision : trace_.collisions) {
      const bool counted = count(collision.step, [&](Tally& tally) {
        ++tally.activity.collisions;
        tally.asked = tally.asked || collision.action == Action::claim;
      });
      if (counted) ++spot_of(collision).collisions;
    }
    for (const Setback& wait : trace_.waits) {
      const bool counted = count(wait.step, [&](Tally& tally) {
        tally.asked = true;
        if (wait.outcome != kNone) tally.waits.push_back(wait.waited);
      });
      if (!counted) continue;
      ++spot_of(wait).waits;
      spot_of(wait).waited += wait.waited;
    }
  }

  void count_completions() {
    for (const Completion& completion : trace_.completions) {
      const SubjectIndex subject = trace_.steps[completion.step].subject;
      count(completion.step, [&](Tally& tally) {
        ++tally.activity.completions;
        if (completion.duplicate_of != kNone) {
          ++tally.activity.duplicates;
        } else if (std::exchange(tally.last_completed, subject) != subject) {
          ++tally.tasks_completed;
        }
      });
    }
  }

  void count_overwrites() {
    std::array<const Write*, static_cast<std::size_t>(Field::links) + 1> last{};
    for (const Write& write : trace_.writes) {
      const Write* before = std::exchange(last.at(static_cast<std::size_t>(write.field)), &write);
      if (before == nullptr || before->value == write.value) continue;
      const Step& earlier = trace_.steps[before->step];
      const Step& later = trace_.steps[write.step];
      if (earlier.subject == later.subject && earlier.actor != later.actor && earlier.via != Via::import &&
          later.via != Via::import) {
        count(write.step, [](Tally& tally) { ++tally.activity.overwrites; });
      }
    }
  }

  double fairness() const {
    double askers = 0;
    double squares = 0;
    for (const Tally& tally : by_actor_) {
      askers += tally.asked ? 1 : 0;
      squares += static_cast<double>(tally.activity.claims * tally.activity.claims);
    }
    const auto sum = static_cast<double>(all_.activity.claims);
    return squares > 0 ? sum * sum / (askers * squares) : 1;
  }

  std::int64_t peak_concurrency() const {
    // At one time, an end comes before a start. A hold lasts at least a tick.
    std::vector<std::tuple<Timestamp, bool, ActorIndex>> changes;
    changes.reserve(2 * trace_.holds.size());
    for (const Hold& hold : trace_.holds) {
      if (hold.end < since_ || hold.ending == Ending::untold) continue;
      const Timestamp start = std::max(hold.start, since_);
      changes.emplace_back(start, true, hold.actor);
      changes.emplace_back(
          std::max(hold.ending == Ending::open ? hold.end + Duration{1} : hold.end, start + Duration{1}),
          false, hold.actor);
    }
    std::ranges::sort(changes);
    std::vector<std::uint32_t> held(trace_.actors.size());
    std::int64_t holders = 0;
    std::int64_t peak = 0;
    for (const auto& [time, starts, actor] : changes) {
      if (starts && held[actor]++ == 0) peak = std::max(peak, ++holders);
      if (!starts && --held[actor] == 0) --holders;
    }
    return peak;
  }

  std::vector<HotSpot> hottest(bool tasks) const {
    std::vector<HotSpot> spots;
    for (SubjectIndex subject = 0; subject < spots_.size(); ++subject) {
      const HotSpot& spot = spots_[subject];
      const TracedSubject::Type type = trace_.subjects[subject].type;
      if (type == TracedSubject::Type::other || (type == TracedSubject::Type::task) != tasks) continue;
      if (spot.collisions + spot.waits > 0 || spot.claims > 1) spots.emplace_back(spot).subject = subject;
    }
    std::vector<HotSpot> top(std::min(spots.size(), kHotSpots));
    const auto coolness = [](const HotSpot& spot) {
      return std::tuple(-spot.collisions - spot.waits, -spot.claims, spot.subject);
    };
    std::ranges::partial_sort_copy(spots, top, {}, coolness, coolness);
    return top;
  }

  const Trace& trace_;
  Timestamp since_;
  Tally all_;
  std::vector<Tally> by_actor_;
  std::vector<HotSpot> spots_;
};

}  // namespace

Metrics measure(const Trace& trace, std::optional<Timestamp> since) {
  return Meter(trace, since.value_or(Timestamp::min())).measure();
}

}  // namespace grite::miner
