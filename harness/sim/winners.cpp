#include "harness/sim/winners.h"

#include <algorithm>

#include "harness/sim/ground.h"

namespace grite::harness::sim {
namespace {

/// By the stated end on the later writer's clock, or by the lease's length in time that has really passed.
bool has_run_out(const Deed& lease, const Deed& later) {
  const Event& event = *lease.event;
  const Timestamp end =
      event.as<Claim>() != nullptr ? event.as<Claim>()->expires : event.as<Renew>()->expires;
  return later.event->ts >= end || later.commit->by.written - lease.commit->by.begun >= end - event.ts;
}

bool begins_turn(const Event& event) {
  return event.as<Claim>() != nullptr || event.as<Submit>() != nullptr || event.as<Close>() != nullptr;
}

bool sets_lease(const Event& event) {
  return event.as<Claim>() != nullptr || event.as<Renew>() != nullptr;
}

bool bears_on_standing(const Event& event) {
  if (const auto* collision = event.as<Collision>()) return collision->withdraws.has_value();
  return begins_turn(event) || event.as<Renew>() != nullptr || event.as<Release>() != nullptr ||
         event.as<Reopen>() != nullptr;
}

}  // namespace

void Winners::enter(const Deed& deed) {
  const Event& event = *deed.event;
  Contest& contest = contests_[event.subject];
  if (event.subject.starts_with(kPathPrefix))
    contest.places = places_of(std::string_view(event.subject).substr(kPathPrefix.size()));
  if (const auto* create = event.as<Create>()) {
    for (const std::string& path : create->paths) contest.places |= places_of(path);
  }
  if (!bears_on_standing(event)) return;
  if (event.via == Via::gate) {
    enter_gated(deed, contest);
  } else if (event.as<Claim>() != nullptr) {
    check_within_clone(deed, contest);
  } else {
    note_ends(deed, contest);
  }
  contest.moves.push_back(deed);
}

void Winners::note_ends(const Deed& deed, const Contest& contest) {
  if (const auto* reopen = deed.event->as<Reopen>()) ended_.insert(reopen->ends.begin(), reopen->ends.end());
  const auto* release = deed.event->as<Release>();
  if (release == nullptr) return;
  ended_.insert(release->claim);
  if (release->cause != ReleaseCause::untold) return;
  for (const Deed& claim : contest.gated) {
    if (!claim.named_by(release->claim)) continue;
    disowned_.emplace(claim.number, deed);
    if (was_told(claim)) told(claim.number);
  }
}

void Winners::told(std::size_t event) {
  told_.set(event);
  if (const auto release = disowned_.find(event); release != disowned_.end()) {
    journal_.fail(Invariant::one_winner,
                  fmt::format("{} frees a claim whose maker was told yes", describe(*release->second.event)));
  }
}

const Deed* Winners::standing(const Contest& contest) const {
  if (!contest.turn) return nullptr;
  const Event& event = *contest.turn->event;
  const bool ended = ended_.contains(event.id) || (event.confirms && ended_.contains(*event.confirms));
  return ended ? nullptr : &*contest.turn;
}

bool Winners::stands_against(const Contest& contest, const Deed& deed) const {
  const Event& event = *deed.event;
  // A release passes no gate, so a holder that has not heard of it may still renew.
  if (const auto* renew = event.as<Renew>())
    return contest.turn &&
           !(contest.turn->named_by(renew->claim) && contest.turn->event->actor == event.actor);
  const Deed* before = standing(contest);
  if (before == nullptr) return false;
  if (before->event->as<Close>() != nullptr) return true;
  if (before->event->as<Submit>() != nullptr) return event.as<Close>() == nullptr;
  const bool by_holder = event.as<Claim>() == nullptr && event.actor == before->event->actor;
  const bool forced = event.as<Close>() != nullptr && event.as<Close>()->forced;
  return !by_holder && !forced && !has_run_out(*contest.lease, deed);
}

bool Winners::is_blind(const Contest& contest, const Deed& deed) const {
  return std::ranges::any_of(
      contest.gated, [&](const Deed& earlier) { return !deed.saw(earlier) && erased_.test(earlier.number); });
}

void Winners::record(const Deed& deed, Contest& contest) const {
  const Event& event = *deed.event;
  contest.forked = is_blind(contest, deed) || (contest.forked && !begins_turn(event));
  if (sets_lease(event)) contest.lease = deed;
  if (begins_turn(event)) contest.turn = deed;
  contest.gated.push_back(deed);
}

void Winners::enter_gated(const Deed& deed, Contest& contest) {
  const bool blind = is_blind(contest, deed);
  if (stands_against(contest, deed)) {
    if (!blind && !contest.forked) {
      clash(*contest.turn, deed);
    } else if (!deed.saw(*contest.turn)) {
      excused_.emplace_back(*contest.turn, deed);
    }
  }
  if (blind && !contest.forked) journal_.count(Count::forks);
  if (sets_lease(*deed.event)) check_paths(deed, contest);
  record(deed, contest);
}

void Winners::forget_vanished(const Marks& kept) {
  const auto vanished = [&](const Deed& deed) {
    return erased_.test(deed.number) && !kept.test(deed.number);
  };
  for (auto& [subject, contest] : contests_) {
    Contest rest = {.moves = contest.moves, .places = contest.places};
    journal_.count(Count::untold_events_lost, static_cast<std::int64_t>(std::erase_if(rest.moves, vanished)));
    for (const Deed& deed : contest.gated) {
      if (!vanished(deed)) record(deed, rest);
    }
    contest = std::move(rest);
  }
}

void Winners::check_paths(const Deed& deed, const Contest& own) {
  for (const auto& [subject, other] : contests_) {
    if (&other == &own || (other.places & own.places) == 0 || other.forked) continue;
    const Deed* claim = standing(other);
    if (claim == nullptr || claim->event->as<Claim>() == nullptr ||
        claim->event->actor == deed.event->actor || has_run_out(*other.lease, deed)) {
      continue;
    }
    if (!deed.saw(*other.lease) && erased_.test(other.lease->number)) {
      excused_.emplace_back(*claim, deed);
    } else {
      clash(*claim, deed);
    }
  }
}

/// A claim that passes no gate is exclusive in its clone: if nothing has happened to the subject since the
/// clone's last claim, that claim's lease must have run out.
void Winners::check_within_clone(const Deed& claim, const Contest& contest) {
  for (const Deed& earlier : contest.moves) {
    if (earlier.event->as<Claim>() == nullptr || earlier.commit->by.clone != claim.commit->by.clone ||
        !claim.saw(earlier)) {
      continue;
    }
    // A renew in the claim's own commit may have shortened the lease.
    const Deed* lease = &earlier;
    for (const Deed& move : contest.moves) {
      if (move.commit == earlier.commit && move.number > lease->number && move.event->as<Renew>() != nullptr)
        lease = &move;
    }
    if (has_run_out(*lease, claim)) continue;
    const auto is_news = [&](const Deed& move) { return claim.saw(move) && !earlier.saw(move); };
    if (std::ranges::none_of(contest.moves, is_news)) clash(earlier, claim);
  }
}

void Winners::clash(const Deed& earlier, const Deed& later) {
  journal_.fail(Invariant::one_winner, fmt::format("{} was accepted while {} stood", describe(*later.event),
                                                   describe(*earlier.event)));
}

std::int64_t Winners::double_yeses() const {
  const auto heard = [&](const Deed& deed) { return was_told(deed) || deed.event->confirms; };
  return std::ranges::count_if(excused_,
                               [&](const auto& pair) { return heard(pair.first) && heard(pair.second); });
}

}  // namespace grite::harness::sim
