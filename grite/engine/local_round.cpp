#include "grite/engine/local_round.h"

#include <algorithm>

#include "grite/engine/signing.h"
#include "grite/event/hash.h"
#include "grite/remote/knowledge.h"
#include "grite/remote/refs.h"

namespace grite {
namespace {

bool in_flight(const State& state, const std::vector<Pending>& pending, const Subject& subject) {
  return std::ranges::any_of(pending, [&](const Pending& one) {
    if (one.update.ref == kPathGate) return gate_ref(state.entry_or_empty(subject)) == kPathGate;
    return std::ranges::count(one.subjects, hash_of<TaskId>(subject)) > 0;
  });
}

void note_forced_releases(Ledger::Writer& writer, const std::vector<Event>& events) {
  std::vector<Nudge> nudges;
  for (const Event& event : events) {
    const auto* release = event.as<Release>();
    if (release == nullptr || release->cause != ReleaseCause::forced) continue;
    const Entry entry = writer.view().entry(event.subject).value();
    if (entry.standing.gated) nudges.push_back({gate_ref(entry), event.id});
  }
  if (nudges.empty()) return;
  std::ranges::copy(load_nudges(writer.store()), std::back_inserter(nudges));
  save_nudges(writer.store(), nudges);
}

struct LocalAnswer {
  std::optional<Outcome> outcome;
  std::exception_ptr error;
};

LocalAnswer answer_locally(Ledger::Writer& writer, const Job& job, const std::vector<Pending>& pending,
                           Timestamp now) {
  const Caller& caller = job.caller;
  if (auto earlier = earlier_outcome(writer.view(), caller)) return {std::move(earlier)};
  Decision decision;
  std::vector<Event> events;
  try {
    decision = decide(writer.view(), job.request,
                      {.actor = caller.signer->actor(), .now = now, .offline = caller.offline});
    const auto flying = [&](const Subject& subject) { return in_flight(writer.view(), pending, subject); };
    if (!job.holds_remote && changes_standing(job.request) && std::ranges::any_of(decision.subjects, flying))
      return {};
    events = sign_all(writer, std::move(decision.drafts), {*caller.signer, now, Via::lane, caller.request});
  } catch (const Error& error) {
    if (error.exit() == Exit::environment) throw;
    return {.error = std::current_exception()};
  }
  note_forced_releases(writer, events);
  if (decision.verdict == Verdict::accepted || !caller.probing) writer.add(events);
  return {outcome_of(writer.view(), decision.verdict, std::move(events), decision.subjects)};
}

}  // namespace

bool goes_to_gate(const Job& job, bool joined) {
  return joined && needs_gate(job.request) && !job.caller.offline && !job.caller.standalone;
}

void answer_settled_retry(Ledger& ledger, Job& job) {
  ledger.write([&](Ledger::Writer& writer) {
    job.outcome = earlier_outcome(writer.view(), job.caller);
    if (!job.outcome) return;
    // A claim whose commit is still pending is about to be released as untold.
    const auto subject = hash_of<TaskId>(job.outcome->events.front().subject);
    for (const Pending& pending : load_pending(ledger.store())) {
      if (std::ranges::count(pending.subjects, subject) > 0) job.outcome.reset();
    }
  });
}

void serve_locally(Ledger& ledger, std::span<Job* const> jobs) {
  std::vector<LocalAnswer> answers;
  ledger.write([&](Ledger::Writer& writer) {
    answers.clear();
    const bool joined = has_joined(ledger.store());
    const std::vector<Pending> pending = joined ? load_pending(ledger.store()) : std::vector<Pending>();
    for (const Job* job : jobs) {
      answers.push_back(goes_to_gate(*job, joined)
                            ? LocalAnswer{}
                            : answer_locally(writer, *job, pending, ledger.world().now()));
    }
  });
  // Only now are the events durable.
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    jobs[i]->outcome = std::move(answers[i].outcome);
    jobs[i]->error = answers[i].error;
  }
}

}  // namespace grite
