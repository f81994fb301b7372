#include <cassert>

#include "grite/base/overloaded.h"
#include "grite/state/fold_standing.h"
#include "grite/state/rules.h"

namespace grite {
namespace {

/// Whether the gated claim `below` keeps `turn` from being confirmed.
bool stands_in_the_way(const Turn& below, const Turn& turn, Timestamp now) {
  if (!below.live(now) || below.id == turn.id) return false;
  const auto by_its_holder = [&](const std::optional<EventId>& claim) {
    return claim && below.named_by(*claim) && below.actor.id == turn.actor.id;
  };
  return std::visit(
      Overloaded{[](const Claim& /*claim*/) { return true; },
                 [&](const Submit& submit) { return !by_its_holder(submit.claim); },
                 [&](const Close& close) { return !close.forced && !by_its_holder(close.claim); }},
      turn.terms);
}

Payload repeat(const Turn& turn, const std::optional<Turn>& below) {
  if (turn.gated) return Renew{turn.id, turn.lease.stated_end};
  return std::visit(Overloaded{[&](Claim claim) -> Payload {
                                 claim.expires = turn.lease.stated_end;
                                 if (below) claim.takes_over = below->id;
                                 return claim;
                               },
                               [](const auto& finish) -> Payload { return finish; }},
                    turn.terms);
}

}  // namespace

Decision confirm(const State& state, const Entry& entry, Timestamp now) {
  assert(entry.standing.provisional);
  const Turn& turn = *entry.standing.provisional;
  const std::optional<Turn>& below = entry.standing.gated;
  const Loss stake = stake_of(turn);
  std::optional<Collision> collision;
  if (below && stands_in_the_way(*below, turn, now)) {
    collision = collision_with(*below, stake.action);
  } else if (const auto* claim = std::get_if<Claim>(&turn.terms)) {
    PathHolds holds(state, now, true);
    if (const auto* hold = holds.overlapping(globs_of(entry, *claim), entry.subject, turn.actor.id)) {
      collision = collision_with(*hold, stake.action);
    }
  }
  if (collision) {
    collision->withdraws = stake.event;
    return refuse(entry.subject, std::move(*collision));
  }
  Decision decision = accept(entry.subject, repeat(turn, below));
  decision.drafts.front().confirms = stake.event;
  return decision;
}

Draft concede(const Entry& entry, const Loss& loss) {
  const Turn* turn = entry.standing.current();
  Collision collision = {
      .action = loss.action, .reason = Reason::overtaken, .holder = loss.winner, .rival = loss.rival};
  if (turn != nullptr && turn->actor.id == loss.winner.id) collision = collision_with(*turn, loss.action);
  collision.withdraws = loss.event;
  return {entry.subject, std::move(collision)};
}

}  // namespace grite
