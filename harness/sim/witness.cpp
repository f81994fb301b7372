#include "harness/sim/witness.h"

#include "grite/state/fold.h"

namespace grite::harness::sim {

void Witness::admit(const CommitRecord& tip) {
  const Marks news = tip.commits & ~admitted_commits_;
  if (news.none()) return;
  admitted_commits_ |= news;
  for (std::size_t number = 0; number <= tip.number; ++number) {
    if (!news.test(number)) continue;
    const CommitRecord& commit = chronicle_.commit_at(number);
    for (const std::size_t own : commit.own) {
      if (admitted_events_.test(own)) continue;
      const Event& event = chronicle_.event(own);
      admitted_events_.set(own);
      subjects_[event.subject].set(own);
      if (journal_.tracing()) journal_.say("    + {}", describe(event));
      count_event(event);
      winners_.enter({own, &event, &commit});
    }
  }
}

void Witness::count_event(const Event& event) {
  const auto count_if = [&](bool condition, Count count) { journal_.count(count, condition ? 1 : 0); };
  journal_.count(Count::events);
  if (event.confirms) return journal_.count(Count::confirmations);
  count_if(event.as<Renew>() != nullptr, Count::renewals);
  count_if(event.as<Submit>() != nullptr, Count::submits);
  count_if(event.as<Close>() != nullptr, Count::closes);
  count_if(event.as<Reopen>() != nullptr, Count::reopens);
  if (const auto* claim = event.as<Claim>()) {
    journal_.count(event.via == Via::gate ? Count::gated_claims
                   : claim->offline       ? Count::provisional_claims
                                          : Count::local_claims);
    count_if(claim->takes_over.has_value(), Count::takeovers);
  } else if (const auto* release = event.as<Release>()) {
    journal_.count(release->cause == ReleaseCause::forced   ? Count::forced_releases
                   : release->cause == ReleaseCause::untold ? Count::untold_releases
                                                            : Count::releases);
  } else if (const auto* collision = event.as<Collision>()) {
    journal_.count(collision->withdraws ? Count::withdrawals : Count::refusals);
    count_if(collision->reason == Reason::fenced, Count::fenced);
    count_if(collision->reason == Reason::blocked, Count::blocked);
    count_if(!collision->contested.empty(), Count::path_refusals);
  }
}

void Witness::sees_head(std::size_t clone, const std::optional<CommitId>& head) {
  const CommitRecord& log = chronicle_.commit(head);
  admit(log);
  if (const Marks lost = acknowledged_[clone] & ~log.events; lost.any()) {
    journal_.fail(Invariant::nothing_lost,
                  fmt::format("clone {} has lost {}", clone, describe(chronicle_.first_of(lost))));
  }
}

void Witness::sees_move(const std::string& ref, const CommitId& commit) {
  journal_.say("  remote: {} moves to {}", ref, commit.brief());
  const CommitRecord& tip = chronicle_.commit(commit);
  if (const auto old = refs_.find(ref);
      old != refs_.end() && !tip.commits.test(chronicle_.commit(old->second).number)) {
    journal_.fail(Invariant::forward_only,
                  fmt::format("{} moved from {} to {}, which does not descend from it", ref,
                              old->second.brief(), commit.brief()));
  }
  refs_[ref] = commit;
  admit(tip);
}

void Witness::sees_wipe(const Tips& refs) {
  for (const auto& [ref, commit] : refs_) {
    const auto left = refs.find(ref);
    const Marks kept = left != refs.end() ? chronicle_.commit(left->second).events : Marks();
    winners_.erase(chronicle_.commit(commit).events & ~kept);
  }
  const Marks written = ~(~Marks() << chronicle_.event_count());
  winners_.revive(written & ~admitted_events_);
  refs_ = refs;
  wiped_ = true;
}

void Witness::hears(std::size_t clone, const std::optional<CommitId>& head, const Outcome& outcome,
                    bool must_pass_gate) {
  const Marks& log = chronicle_.commit(head).events;
  if (outcome.verdict == Verdict::refused) check_refusal(outcome, log);
  if (outcome.verdict == Verdict::nothing_ready) journal_.count(Count::nothing_ready);
  for (const Event& event : outcome.events) {
    const auto number = chronicle_.number_of(event.id);
    if (!number || !log.test(*number))
      return journal_.fail(Invariant::nothing_lost,
                           describe(event) + " was acknowledged, and is not in the log");
    acknowledged_[clone].set(*number);
    winners_.told(*number);
    if (must_pass_gate && outcome.verdict == Verdict::accepted && event.via != Via::gate)
      journal_.fail(Invariant::one_winner, describe(event) + " fell back to a weaker scope unasked");
  }
}

void Witness::check_refusal(const Outcome& outcome, const Marks& log) {
  const auto logged = [&](const EventId& id) {
    const auto number = chronicle_.number_of(id);
    return number && log.test(*number);
  };
  const auto* collision = outcome.events.empty() ? nullptr : outcome.events.front().as<Collision>();
  if (collision == nullptr || !logged(outcome.events.front().id)) {
    journal_.fail(Invariant::refusals_logged, "a request was refused, and the log has no collision for it");
  } else if (collision->rival && !logged(*collision->rival)) {
    journal_.fail(Invariant::refusals_logged,
                  describe(outcome.events.front()) + " blames an event that is not in the log");
  }
}

Digest Witness::fresh_digest(const Marks& events, Chance& chance) {
  Digest sum;
  for (const auto& [subject, all] : subjects_) {
    const Marks known = all & events;
    if (known.none()) continue;
    const auto [folded, added] = folded_.try_emplace(known);
    if (added) {
      std::vector<Event> shuffled;
      shuffled.reserve(known.count());
      for (std::size_t number = 0; number < chronicle_.event_count(); ++number) {
        if (!known.test(number)) continue;
        shuffled.push_back(chronicle_.event(number));
        if (const std::size_t place = chance.below(shuffled.size()); place + 1 < shuffled.size())
          std::swap(shuffled[place], shuffled.back());
      }
      folded->second = digest_of(fold(shuffled));
    }
    sum = sum ^ folded->second;
  }
  return sum;
}

void Witness::check_view(const View& view, Chance& chance) {
  journal_.count(Count::views_checked);
  const Marks& events = chronicle_.commit(view.commit()).events;
  if (const std::int64_t held = view.event_count(); held != static_cast<std::int64_t>(events.count())) {
    journal_.fail(Invariant::same_state,
                  fmt::format("a view holds {} of its log's {} events", held, events.count()));
  } else if (view.digest() != fresh_digest(events, chance)) {
    journal_.fail(Invariant::same_state, "a view's digest is not that of a fresh fold of its events");
  }
}

Marks Witness::acknowledged() const {
  Marks all;
  for (const auto& [clone, events] : acknowledged_) all |= events;
  return all;
}

Marks Witness::on_remote() const {
  Marks all;
  for (const auto& [ref, commit] : refs_) all |= chronicle_.commit(commit).events;
  return all;
}

}  // namespace grite::harness::sim
