#include <algorithm>

#include "grite/state/rules.h"

// What may be done with a claim once it is won: renew, release, submit, close; and undoing the last two.

namespace grite {
namespace {

bool holds(const Turn* turn, const Held& held, const Actor& actor) {
  if (turn == nullptr || turn->phase != Phase::claimed || turn->actor.id != actor.id) return false;
  return turn->id.hex().starts_with(held.claim) ||
         (turn->confirmation && turn->confirmation->hex().starts_with(held.claim));
}

/// The refusal for an actor that does not hold the claim, but once did or says that it does.
std::optional<Collision> fenced_out(const Standing& standing, const Turn* turn, const Held& held,
                                    const Actor& actor, Action action) {
  const auto fence = std::ranges::find(standing.fences, actor.id, &Fence::actor);
  const bool overlaid = standing.gated && holds(&*standing.gated, held, actor);
  if (fence == standing.fences.end() && held.claim.empty() && !overlaid) return std::nullopt;
  Collision collision = {.action = action};
  if (turn != nullptr) {
    collision = collision_with(*turn, action);
  } else if (fence != standing.fences.end()) {
    collision = {.action = action, .holder = fence->by, .rival = fence->rival};
  }
  collision.reason = Reason::fenced;
  return collision;
}

/// Why an actor that does not hold the claim may not renew or release it.
Collision not_the_holder(const Standing& standing, const Turn* turn, const Held& held, const Actor& actor,
                         Action action) {
  if (turn != nullptr && turn->phase == Phase::closed) return collision_with(*turn, action);
  if (auto fenced = fenced_out(standing, turn, held, actor, action)) return *fenced;
  return turn != nullptr ? collision_with(*turn, action)
                         : Collision{.action = action, .reason = Reason::not_held};
}

/// Why the actor may not submit or close, if it may not.
std::optional<Collision> bars_finishing(const Standing& standing, const Held& held,
                                        const Circumstances& circumstances, Action action, bool forced) {
  const Turn* turn = standing.heeded(circumstances.at_gate);
  const Phase goal = action == Action::close ? Phase::closed : Phase::submitted;
  if (turn != nullptr && turn->phase >= goal) return collision_with(*turn, action);
  if (forced || holds(turn, held, circumstances.actor)) return std::nullopt;
  if (auto fenced = fenced_out(standing, turn, held, circumstances.actor, action)) return fenced;
  if (turn != nullptr && turn->live(circumstances.now)) return collision_with(*turn, action);
  return std::nullopt;
}

/// A holder whose lease had run out has lost its paths to whoever has claimed any of them since.
std::optional<Collision> lost_paths(const State& state, const Entry& entry, const Turn& claim,
                                    const Circumstances& circumstances, Action action) {
  PathHolds holds(state, circumstances.now, circumstances.at_gate);
  const auto* hold =
      holds.overlapping(globs_of(entry, std::get<Claim>(claim.terms)), entry.subject, claim.actor.id);
  if (hold == nullptr) return std::nullopt;
  Collision collision = collision_with(*hold, action);
  collision.reason = Reason::fenced;
  return collision;
}

template <class Finish>
Decision finish(const State& state, const Held& held, Finish payload, const Circumstances& circumstances,
                Action action, bool forced) {
  const Entry entry = task_entry(state, held.subject);
  if (auto collision = bars_finishing(entry.standing, held, circumstances, action, forced)) {
    return refuse(held.subject, std::move(*collision));
  }
  const Turn* turn = entry.standing.heeded(circumstances.at_gate);
  if (turn != nullptr && turn->phase == Phase::claimed) payload.claim = turn->id;
  if (!forced && holds(turn, held, circumstances.actor)) {
    if (auto lost = lost_paths(state, entry, *turn, circumstances, action))
      return refuse(held.subject, std::move(*lost));
  }
  const bool checked = payload.verification || (turn != nullptr && turn->phase == Phase::submitted);
  if (!forced && !checked && !entry.task.check.empty()) {
    return refuse(held.subject, {.action = action, .reason = Reason::unchecked});
  }
  return accept(held.subject, std::move(payload));
}

/// The claims in either layer, once each.
std::vector<const Turn*> claims_in(const Standing& standing) {
  std::vector<const Turn*> claims;
  if (standing.current() != nullptr && standing.in(Phase::claimed) == nullptr) return claims;
  for (const std::optional<Turn>* layer : {&standing.provisional, &standing.gated}) {
    if (*layer && (*layer)->phase == Phase::claimed &&
        (claims.empty() || claims.front()->id != (*layer)->id)) {
      claims.push_back(&**layer);
    }
  }
  return claims;
}

bool is_swept(const Turn& claim, const SweepRequest& request, Timestamp now) {
  const bool by_holder =
      !request.holder || claim.actor.name == *request.holder || claim.actor.id.hex() == *request.holder;
  return by_holder && (!request.older_than || now - claim.since >= *request.older_than);
}

}  // namespace

Decision rule(const State& state, const RenewRequest& request, const Circumstances& circumstances) {
  if (request.ttl) check_lease(*request.ttl);
  Decision decision;
  for (const Held& held : request.held) {
    const Entry entry = state.entry_or_empty(held.subject);
    const Turn* turn = entry.standing.heeded(circumstances.at_gate);
    if (!holds(turn, held, circumstances.actor)) {
      return refuse(held.subject,
                    not_the_holder(entry.standing, turn, held, circumstances.actor, Action::renew));
    }
    if (auto lost = lost_paths(state, entry, *turn, circumstances, Action::renew))
      return refuse(held.subject, std::move(*lost));
    const Duration length = turn->lease.stated_end - turn->lease.start;
    // A confirmation states what was left of a lease, which may be nothing.
    const Duration usual = length > Duration::zero() ? length : kDefaultLease;
    decision.drafts.push_back(
        {held.subject, Renew{turn->id, circumstances.now + request.ttl.value_or(usual)}});
    decision.subjects.push_back(held.subject);
  }
  return decision;
}

Decision rule(const State& state, const ReleaseRequest& request, const Circumstances& circumstances) {
  check_text("note", request.note, limits::kBody);
  Decision decision;
  for (const Held& held : request.held) {
    if (std::ranges::count(decision.subjects, held.subject) > 0) continue;
    const Standing standing = state.entry_or_empty(held.subject).standing;
    const std::vector<const Turn*> claims = claims_in(standing);
    const auto own = std::ranges::find_if(
        claims, [&](const Turn* claim) { return holds(claim, held, circumstances.actor); });
    if (own == claims.end()) {
      return refuse(held.subject,
                    not_the_holder(standing, standing.current(), held, circumstances.actor, Action::release));
    }
    decision.drafts.push_back({held.subject, Release{(*own)->id, request.cause, request.note}});
    decision.subjects.push_back(held.subject);
  }
  return decision;
}

Decision rule(const State& state, const SweepRequest& request, const Circumstances& circumstances) {
  check_text("note", request.note, limits::kBody);
  Decision decision;
  state.each_claimed([&](const Entry& entry) {
    if (!request.subjects.empty() && std::ranges::count(request.subjects, entry.subject) == 0) return true;
    for (const Turn* claim : claims_in(entry.standing)) {
      if (!is_swept(*claim, request, circumstances.now)) continue;
      decision.drafts.push_back(
          {entry.subject, Release{claim->id, ReleaseCause::forced, request.note, claim->actor}});
      decision.subjects.push_back(entry.subject);
    }
    return true;
  });
  return decision;
}

Decision rule(const State& state, const SubmitRequest& request, const Circumstances& circumstances) {
  check_text("URL", request.submit.url, limits::kPath);
  return finish(state, request.held, request.submit, circumstances, Action::submit, false);
}

Decision rule(const State& state, const CloseRequest& request, const Circumstances& circumstances) {
  check_text("reason", request.close.reason, limits::kBody);
  return finish(state, request.held, request.close, circumstances, Action::close, request.close.forced);
}

Decision rule(const State& state, const ReopenRequest& request, const Circumstances& /*circumstances*/) {
  const Entry entry = task_entry(state, subject_of(request.task));
  const Turn* turn = entry.standing.current();
  if (turn == nullptr || turn->phase == Phase::claimed) {
    Collision collision =
        turn != nullptr ? collision_with(*turn, Action::reopen) : Collision{.action = Action::reopen};
    collision.reason = Reason::open;
    return refuse(entry.subject, std::move(collision));
  }
  Reopen reopen = {{turn->id}};
  // Another actor's claim is left alone: it may have been renewed since, and only a gate can tell.
  const std::optional<Turn>& below = entry.standing.gated;
  if (below && below->id != turn->id &&
      (below->phase != Phase::claimed || below->actor.id == turn->actor.id)) {
    reopen.ends.push_back(below->id);
  }
  return accept(entry.subject, std::move(reopen));
}

}  // namespace grite
