#include "miner/trace/narration.h"

#include <map>
#include <tuple>

#include "grite/event/redaction.h"
#include "miner/trace/hold_keeper.h"

namespace grite::miner {
namespace {

/// Reads each subject's steps in order.
class Narrator {
 public:
  Narrator(const Intake& intake, std::span<const Slot> slots, Trace& trace)
      : intake_(intake), slots_(slots), trace_(trace), holds_(intake, trace) {}

  void read_subject(const TracedSubject& subject) {
    created_ = false;
    checked_ = false;
    periods_.clear();
    for (const StepIndex step : subject.steps()) {
      std::visit([&](const auto& detail) { read(step, detail); }, intake_.records[slots_[step]].detail);
    }
    holds_.end_subject();
    for (const auto& [reopen, period] : periods_) mark_duplicates(period.completions);
  }

 private:
  /// From a task's creation or reopening to its close.
  struct Period {
    StepIndex submit = kNone;
    StepIndex verification = kNone;
    std::vector<std::size_t> completions;
  };

  template <class Kind>
  const Kind* detail_at(StepIndex step) const {
    return step == kNone ? nullptr : std::get_if<Kind>(&intake_.records[slots_[step]].detail);
  }

  void read(StepIndex /*step*/, std::monostate /*nothing*/) {}
  void read(StepIndex step, const Granted& granted) { holds_.claim(step, granted); }
  void read(StepIndex step, const Renewed& renewed) { holds_.renew(step, renewed); }
  void read(StepIndex step, const Released& released) { holds_.release(step, released); }
  void read(StepIndex step, const Checked& /*run*/) { periods_[trace_.period_of(step)].verification = step; }

  void read(StepIndex step, const Edited& edit) {
    const Step& event = trace_.steps[step];
    const bool creates = event.kind == Kind::create;
    if (event.repeat || (creates && created_)) return;
    created_ = created_ || creates;
    checked_ = edit.checked.value_or(checked_);
    for (const Write& write : edit.writes.of(intake_.writes))
      trace_.writes.push_back({step, write.field, write.value});
    if (edit.title == kNone) return;
    trace_.subjects[event.subject].title = intake_.titles[edit.title];
    if (creates && event.via != Via::import && intake_.titles[edit.title] != kRedacted)
      trace_.creations.push_back({step, intake_.titles[edit.title]});
  }

  void read(StepIndex step, const Reopened& reopened) {
    if (trace_.steps[step].repeat) return;
    for (const Slot ended : reopened.ends.of(intake_.named))
      trace_.reopenings.push_back({step, intake_.step_of(ended)});
  }

  void read(StepIndex step, const Hindered& hindered) {
    if (trace_.steps[step].repeat) return;
    holds_.withdraw(step, hindered.withdraws);
    (trace_.steps[step].kind == Kind::wait ? trace_.waits : trace_.collisions)
        .push_back({.step = step,
                    .action = hindered.action,
                    .reason = hindered.reason,
                    .picked = hindered.picked,
                    .holder = hindered.holder,
                    .rival = intake_.step_of(hindered.rival),
                    .own = holds_.latest_of(step),
                    .withdraws = intake_.step_of(hindered.withdraws),
                    .waited = std::max(hindered.waited, Duration{})});
  }

  void read(StepIndex step, const Finished& finished) {
    const HoldIndex hold = holds_.finish(step, finished);
    const Step& event = trace_.steps[step];
    if (event.repeat || event.via == Via::import) return;
    Period& period = periods_[trace_.period_of(step)];
    const bool closes = event.kind == Kind::close;
    const bool accepts =
        closes && finished.claim == kNone && period.submit != kNone && trace_.follows(step, period.submit);
    if (closes) note_close(step, finished, accepts ? period.submit : kNone, period.verification);
    if (accepts) return;
    if (!closes && (period.submit == kNone || event.gated || !trace_.steps[period.submit].gated))
      period.submit = step;
    period.completions.push_back(trace_.completions.size());
    trace_.completions.push_back({step, hold});
  }

  void note_close(StepIndex step, const Finished& finished, StepIndex submit, StepIndex last_run) {
    StepIndex run = intake_.step_of(finished.verification);
    if (const auto* submitted = detail_at<Finished>(submit); run == kNone && submitted != nullptr)
      run = intake_.step_of(submitted->verification);
    if (run == kNone && last_run != kNone && trace_.follows(step, last_run)) run = last_run;
    const auto* result = detail_at<Checked>(run);
    trace_.closings.push_back({.step = step,
                               .accepts = submit,
                               .forced = finished.forced,
                               .checked = checked_,
                               .verification = result != nullptr ? run : kNone,
                               .passed = result != nullptr && result->passed});
  }

  /// The first that a gate accepted counts, or else the first.
  void mark_duplicates(const std::vector<std::size_t>& completions) {
    if (completions.size() < 2) return;
    const auto gated = std::ranges::find_if(
        completions, [&](std::size_t at) { return trace_.steps[trace_.completions[at].step].gated; });
    const std::size_t original = gated != completions.end() ? *gated : completions.front();
    for (const std::size_t at : completions) {
      if (at != original) trace_.completions[at].duplicate_of = trace_.completions[original].step;
    }
  }

  const Intake& intake_;
  std::span<const Slot> slots_;
  Trace& trace_;
  HoldKeeper holds_;
  bool created_ = false;
  bool checked_ = false;
  std::map<StepIndex, Period> periods_;
};

/// A wait may end on another subject, so its outcome is the next step, by its actor's own clock, that says it
/// waited.
void find_outcomes(Trace& trace) {
  struct Moment {
    StepIndex step;
    Duration waited;
    Setback* begins;
  };
  std::vector<Moment> moments;
  moments.reserve(2 * trace.waits.size());
  for (Setback& wait : trace.waits) moments.push_back({wait.step, {}, &wait});
  for (const Hold& hold : trace.holds) {
    if (hold.waited > Duration{}) moments.push_back({hold.claim, hold.waited, nullptr});
  }
  for (const Setback& collision : trace.collisions) {
    if (collision.waited > Duration{} && !collision.picked)
      moments.push_back({collision.step, collision.waited, nullptr});
  }
  std::ranges::sort(moments, {}, [&](const Moment& moment) {
    return std::tuple(trace.steps[moment.step].actor, trace.steps[moment.step].ts, moment.step);
  });
  for (std::size_t i = 1; i < moments.size(); ++i) {
    Setback* wait = moments[i - 1].begins;
    const Moment& next = moments[i];
    if (wait == nullptr || next.begins != nullptr ||
        trace.steps[wait->step].actor != trace.steps[next.step].actor)
      continue;
    wait->outcome = next.step;
    wait->waited = next.waited;
  }
}

}  // namespace

void narrate(const Intake& intake, std::span<const Slot> slots, Trace& trace) {
  Narrator narrator(intake, slots, trace);
  for (const TracedSubject& subject : trace.subjects) narrator.read_subject(subject);
  for (std::vector<Setback>* setbacks : {&trace.collisions, &trace.waits}) {
    for (Setback& setback : *setbacks) setback.hold = trace.hold_of(setback.rival);
  }
  find_outcomes(trace);
}

}  // namespace grite::miner
