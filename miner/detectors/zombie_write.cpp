#include <fmt/format.h>

#include <map>
#include <utility>

#include "miner/detectors/detectors.h"
#include "miner/detectors/evidence.h"

namespace grite::miner {
namespace {

/// What an actor wrote while it was fenced from one subject.
struct Haunting {
  const Hold* hold = nullptr;
  StepIndex fence = kNone;
  std::vector<StepIndex> writes;
  /// The first that told it so.
  StepIndex refusal = kNone;
  /// A refusal asks the fenced holder to leave what it found in a comment, so one after that is no fault.
  bool commented = false;
  /// It renewed beside the fence, so the hold does not say when its lease ends.
  bool renewed = false;
};

bool ends_fenced(const Trace& trace, const Hold& hold) {
  if (!hold.expires || hold.ended_by == kNone || hold.ending == Ending::untold ||
      hold.ending == Ending::exited)
    return false;
  return hold.ending == Ending::lost || trace.steps[hold.ended_by].actor != hold.actor;
}

/// Follows the fences of one subject after another.
class FenceWatch {
 public:
  FenceWatch(const Trace& trace, std::vector<Finding>& findings) : trace_(trace), findings_(findings) {
    for (const Hold& hold : trace.holds) {
      if (!ends_fenced(trace, hold)) continue;
      // A write that has not seen the fence may stand before it in the subject's order.
      fences_.emplace_back(hold.claim, &hold);
      if (hold.ended_by > hold.claim) fences_.emplace_back(hold.ended_by, &hold);
    }
    std::ranges::sort(fences_, std::greater());
  }

  void watch(const TracedSubject& subject) {
    for (const StepIndex at : subject.steps()) {
      const Step& step = trace_.steps[at];
      const bool counts = !step.repeat && step.via != Via::import;
      if (counts && step.kind == Kind::claim) lift(step.actor);
      for (; !fences_.empty() && fences_.back().first == at; fences_.pop_back()) {
        const Hold* hold = fences_.back().second;
        const auto known = fenced_.find(hold->actor);
        if (known != fenced_.end() && known->second.hold == hold) continue;
        lift(hold->actor);
        fenced_[hold->actor] = {hold, hold->ended_by};
      }
      if (step.kind == Kind::close) lift_all();
      if (counts) step.kind == Kind::collision ? note_refusal(at) : note_edit(at);
    }
    lift_all();
  }

 private:
  void note_refusal(StepIndex at) {
    const Setback& collision = *item_at(trace_.collisions, at);
    if (collision.reason != Reason::fenced) return;
    const Hold* own = collision.own == kNone ? nullptr : &trace_.holds[collision.own];
    Haunting& haunting =
        fenced_.try_emplace(trace_.steps[at].actor, Haunting{own, collision.rival}).first->second;
    haunting.writes.push_back(at);
    haunting.refusal = std::min(haunting.refusal, at);
  }

  /// A write that has not seen the fence counts once the lease is over. One actor's clock gave both times.
  bool is_past_fence(const Haunting& haunting, StepIndex write) const {
    if (haunting.fence == kNone) return false;
    if (trace_.follows(write, haunting.fence)) return true;
    const Hold* hold = haunting.hold;
    return hold != nullptr && hold->expires && !haunting.renewed && trace_.steps[write].ts > *hold->expires &&
           !trace_.follows(haunting.fence, write);
  }

  void note_edit(StepIndex at) {
    const Step& step = trace_.steps[at];
    const bool edits = step.kind == Kind::update || step.kind == Kind::comment || step.kind == Kind::label ||
                       step.kind == Kind::assign || step.kind == Kind::depend;
    const auto found = edits || step.kind == Kind::renew ? fenced_.find(step.actor) : fenced_.end();
    if (found == fenced_.end()) return;
    Haunting& haunting = found->second;
    if (!edits) {
      if (at > haunting.fence) haunting.renewed = true;
      return;
    }
    const bool told = haunting.refusal != kNone && trace_.follows(at, haunting.refusal);
    if (!told && !is_past_fence(haunting, at)) return;
    if (told && step.kind == Kind::comment && !std::exchange(haunting.commented, true)) return;
    haunting.writes.push_back(at);
  }

  void lift(ActorIndex actor) {
    const auto node = fenced_.extract(actor);
    if (!node.empty() && !node.mapped().writes.empty()) report(actor, node.mapped());
  }

  void lift_all() {
    while (!fenced_.empty()) lift(fenced_.begin()->first);
  }

  void report(ActorIndex actor, const Haunting& haunting) {
    const Step& last = trace_.steps[haunting.writes.back()];
    const std::size_t count = haunting.writes.size();
    Finding finding = {
        .subject = last.subject,
        .actors = {actor, haunting.fence == kNone ? kNone : trace_.steps[haunting.fence].actor},
        .evidence = sample_of(trace_, haunting.writes),
        .summary =
            fmt::format("{} wrote to {} {} after it had lost its claim", trace_.actors[actor].name,
                        trace_.label(last.subject), count == 1 ? "once" : fmt::format("{} times", count)),
        .wasted = haunting.hold != nullptr ? elapsed(haunting.hold->end, last.ts) : Duration{}};
    finding.evidence.insert(finding.evidence.begin(),
                            {haunting.hold != nullptr ? haunting.hold->claim : kNone, haunting.fence});
    findings_.push_back(std::move(finding));
  }

  const Trace& trace_;
  std::vector<Finding>& findings_;
  /// The claims that end fenced, and their ends, the next one last.
  std::vector<std::pair<StepIndex, const Hold*>> fences_;
  std::map<ActorIndex, Haunting> fenced_;
};

}  // namespace

std::vector<Finding> find_zombie_write(const Trace& trace, const Thresholds& /*thresholds*/) {
  std::vector<Finding> findings;
  FenceWatch watch(trace, findings);
  for (const TracedSubject& subject : trace.subjects) watch.watch(subject);
  return findings;
}

}  // namespace grite::miner
