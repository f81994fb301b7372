#include "grite/engine/gate_round.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>

#include "grite/engine/confirmations.h"
#include "grite/engine/signing.h"
#include "grite/remote/refs.h"
#include "grite/state/fold.h"
#include "grite/state/overlay.h"

namespace grite {
namespace {

/// For this long after it saw another clone claim, a clone spreads out instead of taking the oldest task.
constexpr Duration kCrowdedFor = std::chrono::minutes{30};

/// A job's part in one round. With neither an answer nor a gate, it goes on to the next round.
struct Part {
  std::optional<Outcome> outcome;
  std::exception_ptr error;
  std::string gate;
  std::vector<Event> sent;
  std::vector<Subject> subjects;
};

Error unknown_outcome(const Error& cause) {
  return {Exit::environment, fmt::format("{}; the outcome is unknown", cause.what()),
          fmt::format("{}{}do not start the work: a claim that lands late is released at the next sync, and "
                      "a close stands",
                      cause.hint(), cause.hint().empty() ? "" : "; ")};
}

class GateRound {
 public:
  /// `dropped` holds, for each job, what it sent in the round before and lost.
  GateRound(Exchange& exchange, std::span<Job* const> jobs, std::map<const Job*, Subject>& dropped)
      : exchange_(exchange), jobs_(jobs), dropped_(dropped) {}

  /// Returns whether another clone's push got in the way.
  bool run() {
    bool unconfirmed = false;
    exchange_.ledger().write([&](Ledger::Writer& writer) {
      unconfirmed = has_unconfirmed(writer.view(), exchange_.keyring());
      if (!unconfirmed) plan(writer);
    });
    if (unconfirmed) {
      confirm_all(exchange_);
      return false;
    }
    dropped_.clear();
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      jobs_[i]->outcome = std::move(parts_[i].outcome);
      jobs_[i]->error = parts_[i].error;
    }
    if (!parcels_.empty()) return answer(exchange_.send_staged());
    if (!std::ranges::all_of(jobs_, &Job::answered)) exchange_.fetch();
    return false;
  }

 private:
  void plan(Ledger::Writer& writer) {
    parts_.clear();
    parcels_.clear();
    now_ = exchange_.ledger().world().now();
    Overlay overlay(writer.view());
    for (const Job* job : jobs_) log_lost_pick(writer, *job);
    for (const Job* job : jobs_) parts_.push_back(judge(writer, overlay, *job));
    if (!parcels_.empty()) exchange_.stage(writer, parcels_);
  }

  Circumstances circumstances_of(const Job& job) {
    const auto& rival_seen = exchange_.known().rival_seen_at;
    const bool crowded = rival_seen && now_ - *rival_seen < kCrowdedFor;
    return {.actor = job.caller.signer->actor(),
            .now = now_,
            .at_gate = true,
            .spread =
                crowded ? std::optional(exchange_.ledger().world().random_below(UINT64_MAX)) : std::nullopt};
  }

  /// A race that `claim task` lost is a refusal too, though the job goes on to another task.
  void log_lost_pick(Ledger::Writer& writer, const Job& job) {
    const auto* claim = std::get_if<ClaimRequest>(&job.request);
    const auto lost = dropped_.find(&job);
    if (claim == nullptr || claim->task || job.caller.probing || lost == dropped_.end()) return;
    const ClaimRequest again = {.task = TaskId::parse(lost->second), .terms = claim->terms};
    Decision decision = decide(writer.view(), again, circumstances_of(job));
    if (decision.verdict != Verdict::refused) return;
    std::get<Collision>(decision.drafts.front().payload).picked = true;
    writer.add(sign_all(writer, std::move(decision.drafts), {*job.caller.signer, now_}));
  }

  /// Whether a refusal rests on events of this round, which their gate may yet refuse.
  static bool rests_on(const Overlay& overlay, const Decision& decision) {
    if (decision.verdict == Verdict::nothing_ready) return !overlay.empty();
    const Draft& refusal = decision.drafts.front();
    return overlay.changed(refusal.subject) ||
           overlay.changed(std::get<Collision>(refusal.payload).contested);
  }

  Part judge(Ledger::Writer& writer, Overlay& overlay, const Job& job) {
    const Caller& caller = job.caller;
    if (auto earlier = earlier_outcome(writer.view(), caller)) return {std::move(earlier)};
    Decision decision;
    std::vector<Event> events;
    try {
      decision = decide(overlay, job.request, circumstances_of(job));
      const bool accepted = decision.verdict == Verdict::accepted;
      if (!accepted && (!exchange_.fresh() || rests_on(overlay, decision))) return {};
      events = sign_all(writer, overlay, std::move(decision.drafts),
                        {*caller.signer, now_, accepted ? Via::gate : Via::lane, caller.request});
    } catch (const Error& error) {
      if (error.exit() == Exit::environment) throw;
      return {.error = std::current_exception()};
    }
    if (decision.verdict != Verdict::accepted) {
      if (!caller.probing) writer.add(events);
      return {outcome_of(writer.view(), decision.verdict, std::move(events), decision.subjects)};
    }

    std::string gate;
    for (const Event& event : events) {
      Entry entry = overlay.entry_or_empty(event.subject);
      assert(gate.empty() || gate == gate_ref(entry));
      gate = gate_ref(entry);
      [[maybe_unused]] const bool follows_all = extend(entry, event);
      assert(follows_all);
      overlay.put(std::move(entry));
      parcels_[gate].push_back(event);
    }
    return {.gate = gate, .sent = std::move(events), .subjects = std::move(decision.subjects)};
  }

  bool answer(const Delivery& delivery) {
    exchange_.ledger().write([&](Ledger::Writer& writer) {
      for (std::size_t i = 0; i < jobs_.size(); ++i) {
        const Part& part = parts_[i];
        if (part.gate.empty()) continue;
        if (delivery.unknown.contains(part.gate)) {
          jobs_[i]->error = std::make_exception_ptr(unknown_outcome(delivery.failure.value()));
        } else if (delivery.landed.contains(part.gate) && !overtaken(writer.view(), part.sent.front())) {
          jobs_[i]->outcome = outcome_of(writer.view(), Verdict::accepted, part.sent, part.subjects);
        } else {
          dropped_[jobs_[i]] = part.subjects.front();
        }
      }
    });
    if (delivery.failure) throw Error(*delivery.failure);
    return !dropped_.empty();
  }

  /// A claim that landed can have lost by now, if the fetch that found it also found another actor's.
  static bool overtaken(const State& state, const Event& event) {
    if (still_stands(state, event)) return false;
    const Standing standing = state.entry_or_empty(event.subject).standing;
    return !standing.gated || standing.gated->actor.id != event.actor.id ||
           standing.gated->phase == Phase::claimed;
  }

  Exchange& exchange_;
  std::span<Job* const> jobs_;
  std::map<const Job*, Subject>& dropped_;
  Timestamp now_;
  std::vector<Part> parts_;
  Parcels parcels_;
};

}  // namespace

void serve_at_gates(Exchange& exchange, std::span<Job* const> jobs) {
  std::vector<Job*> waiting(jobs.begin(), jobs.end());
  std::map<const Job*, Subject> dropped;
  World& world = exchange.ledger().world();
  const auto& stale_at = exchange.known().stale_at;
  const bool claims = std::ranges::any_of(jobs, [](const Job* job) { return is_claim(job->request); });
  if (claims && stale_at && *stale_at <= world.now()) exchange.fetch();
  for (int races_lost = 0; !waiting.empty();) {
    exchange.settle();
    const Timestamp began = world.now();
    if (GateRound(exchange, waiting, dropped).run()) exchange.give_way(races_lost++, world.now() - began);
    std::erase_if(waiting, [](const Job* job) { return job->answered(); });
  }
}

}  // namespace grite
