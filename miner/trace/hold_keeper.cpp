#include "miner/trace/hold_keeper.h"

namespace grite::miner {

HoldKeeper::HoldKeeper(const Intake& intake, Trace& trace)
    : intake_(intake), trace_(trace), latest_by_actor_(trace.actors.size(), kNone), last_lock_(trace.start) {
  for (const TracedSubject& subject : trace.subjects) {
    if (subject.type != TracedSubject::Type::lockfile) continue;
    for (const StepIndex step : subject.steps()) last_lock_ = std::max(last_lock_, trace.steps[step].ts);
  }
}

Hold* HoldKeeper::named(Slot claim, StepIndex by) {
  const StepIndex step = intake_.step_of(claim);
  if (step >= by || trace_.steps[step].subject != trace_.steps[by].subject) return nullptr;
  if (!trace_.holds.empty() && trace_.holds.back().claim == step) return &trace_.holds.back();
  const HoldIndex hold = trace_.hold_of(step);
  return hold == kNone ? nullptr : &trace_.holds[hold];
}

HoldIndex HoldKeeper::latest_of(StepIndex step) const {
  const HoldIndex hold = latest_by_actor_[trace_.steps[step].actor];
  return hold >= first_hold_ ? hold : kNone;
}

void HoldKeeper::note_turn(StepIndex step) {
  if (trace_.steps[step].repeat) return;
  last_turn_ = step;
  if (trace_.steps[step].gated) last_gated_turn_ = step;
}

void HoldKeeper::end(Hold& hold, Ending ending, StepIndex by) {
  const Step& step = trace_.steps[by];
  const bool by_holder = step.actor == hold.actor;
  // What the holder got through its gate stands against an ending that it had not seen and that passed none.
  if (hold.ended_by != kNone && !(by_holder && step.gated && !trace_.steps[hold.ended_by].gated &&
                                  trace_.concurrent(by, hold.ended_by)))
    return;
  const bool at_work = ending == Ending::released || ending == Ending::submitted || ending == Ending::closed;
  Timestamp time = step.ts;
  if (hold.expires && !at_work)
    time = ending == Ending::taken_over ? *hold.expires : std::min(time, *hold.expires);
  hold.ending = ending;
  hold.ended_by = by;
  hold.end = std::max(time, hold.start);
}

void HoldKeeper::claim(StepIndex step, const Granted& granted) {
  const Step& claim = trace_.steps[step];
  if (Hold* former = named(granted.takes_over, step)) {
    end(*former, former->actor == claim.actor ? Ending::superseded : Ending::taken_over, step);
  }
  note_turn(step);
  if (claim.repeat) return;
  latest_by_actor_[claim.actor] = static_cast<HoldIndex>(trace_.holds.size());
  trace_.holds.push_back({.subject = claim.subject,
                          .actor = claim.actor,
                          .claim = step,
                          .start = claim.ts,
                          .end = claim.ts,
                          .expires = claim.via == Via::import ? std::nullopt : std::optional(granted.expires),
                          .waited = std::max(granted.waited, Duration{})});
}

void HoldKeeper::renew(StepIndex step, const Renewed& renewed) {
  Hold* hold = named(renewed.claim, step);
  if (hold != nullptr && hold->expires && hold->ended_by == kNone &&
      hold->actor == trace_.steps[step].actor) {
    hold->expires = renewed.expires;
  }
}

void HoldKeeper::release(StepIndex step, const Released& released) {
  Hold* hold = named(released.claim, step);
  if (hold == nullptr) return;
  const bool imported = trace_.steps[step].via == Via::import;
  const bool by_another = !imported && trace_.steps[step].actor != hold->actor;
  Ending ending = Ending::released;
  if (released.cause == ReleaseCause::forced && by_another) ending = Ending::forced;
  if (released.cause == ReleaseCause::exited) ending = Ending::exited;
  if (released.cause == ReleaseCause::untold) ending = Ending::untold;
  end(*hold, ending, step);
  if (hold->ended_by == step && released.source != kNone)
    hold->released_with = intake_.releases_by_source[released.source];
}

HoldIndex HoldKeeper::finish(StepIndex step, const Finished& finished) {
  note_turn(step);
  Hold* hold = named(finished.claim, step);
  if (hold == nullptr) return kNone;
  const Step& finish = trace_.steps[step];
  if (hold->actor == finish.actor) {
    end(*hold, finish.kind == Kind::close ? Ending::closed : Ending::submitted, step);
    return static_cast<HoldIndex>(hold - trace_.holds.data());
  }
  // Without force, another actor may finish only once the lease has run out.
  const bool ran_out =
      hold->expires && finish.via != Via::import && (!finished.forced || *hold->expires <= finish.ts);
  end(*hold, ran_out ? Ending::expired : Ending::superseded, step);
  return kNone;
}

void HoldKeeper::withdraw(StepIndex step, Slot withdrawn) {
  Hold* hold = named(withdrawn, step);
  if (hold != nullptr && hold->actor == trace_.steps[step].actor) end(*hold, Ending::lost, step);
}

void HoldKeeper::judge_unended(Hold& hold) {
  if (!hold.expires) {
    hold.end = std::max(hold.start, last_lock_);
    return;
  }
  const bool gated = trace_.steps[hold.claim].gated;
  const StepIndex rival = last_gated_turn_;
  if (!gated && rival != kNone && trace_.concurrent(hold.claim, rival)) return end(hold, Ending::lost, rival);
  const StepIndex next = gated ? rival : last_turn_;
  if (next > hold.claim && (gated || trace_.follows(next, hold.claim)))
    return end(hold, Ending::superseded, next);
  if (*hold.expires <= trace_.end) hold.ending = Ending::expired;
  hold.end = std::max(hold.start, std::min(*hold.expires, trace_.end));
}

void HoldKeeper::end_subject() {
  for (Hold& hold : std::span(trace_.holds).subspan(first_hold_)) {
    if (hold.ended_by == kNone) judge_unended(hold);
  }
  first_hold_ = trace_.holds.size();
  last_turn_ = kNone;
  last_gated_turn_ = kNone;
}

}  // namespace grite::miner
