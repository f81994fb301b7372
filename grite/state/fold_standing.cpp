#include "grite/state/fold_standing.h"

#include <algorithm>

namespace grite {
namespace {

Action action_that_began(Phase phase) {
  return phase == Phase::claimed ? Action::claim : phase == Phase::submitted ? Action::submit : Action::close;
}

class StandingFolder {
 public:
  StandingFolder(Standing& standing, const Event& event, Hindsight& hindsight)
      : standing_(standing), event_(event), hindsight_(hindsight) {}

  void operator()(const Claim& claim) {
    // A lock file's claim is history: it has no lease, and nobody here could release it.
    if (event_.via == Via::import && !claim.source.empty()) return;
    Turn turn = begin(Phase::claimed, claim);
    turn.lease = {event_.id, event_.ts, claim.expires};
    enter(std::move(turn), claim.takes_over);
  }
  void operator()(const Submit& submit) { enter(begin(Phase::submitted, submit), submit.claim); }
  void operator()(const Close& close) { enter(begin(Phase::closed, close), close.claim); }

  void operator()(const Renew& renew) {
    const Lease lease = {event_.id, event_.ts, renew.expires};
    const auto is_claim = [&](const std::optional<Turn>& turn) {
      return turn && turn->phase == Phase::claimed && turn->named_by(renew.claim) &&
             turn->actor.id == event_.actor.id;
    };
    if (passed_gate()) {
      if (!is_claim(standing_.gated)) return;
      standing_.gated->lease = lease;
      if (is_claim(standing_.provisional) && follows(standing_.provisional->lease.event))
        standing_.provisional.reset();
    } else if (is_claim(standing_.provisional)) {
      standing_.provisional->lease = lease;
    } else if (!standing_.provisional && is_claim(standing_.gated)) {
      standing_.provisional = standing_.gated;
      standing_.provisional->lease = lease;
    }
  }

  void operator()(const Release& release) {
    end(release.claim);
    std::optional<Actor> holder;
    for (std::optional<Turn>* layer : {&standing_.gated, &standing_.provisional}) {
      if (!*layer || (*layer)->phase != Phase::claimed || !(*layer)->named_by(release.claim)) continue;
      holder = (*layer)->actor;
      layer->reset();
    }
    if (!holder) return;
    if (release.cause == ReleaseCause::forced) fence(*holder, event_.id, event_.actor);
    if (release.cause == ReleaseCause::forced || release.cause == ReleaseCause::exited) ++standing_.abandoned;
  }

  void operator()(const Reopen& reopen) {
    for (const EventId& id : reopen.ends) end(id);
    for (std::optional<Turn>* layer : {&standing_.gated, &standing_.provisional}) {
      if (*layer &&
          std::ranges::any_of(reopen.ends, [&](const EventId& id) { return (*layer)->named_by(id); })) {
        layer->reset();
      }
    }
  }

  void operator()(const Collision& collision) {
    if (!collision.withdraws) return;
    forget_loss(*collision.withdraws);
    if (!standing_.provisional) return;
    const Loss stake = stake_of(*standing_.provisional);
    if (stake.event != *collision.withdraws || stake.actor.id != event_.actor.id) return;
    standing_.provisional.reset();
    if (stake.action == Action::claim && collision.rival && collision.holder) {
      fence(stake.actor, *collision.rival, *collision.holder);
    }
  }

  void operator()(const auto& /*says nothing of who has the subject*/) {}

 private:
  bool passed_gate() const { return event_.via != Via::lane; }
  bool follows(const EventId& earlier) const { return hindsight_.reaches(event_.id, earlier); }

  /// Whether this event's writer knew the last gated claim, submit or close, under either of its ids.
  bool up_to_date() const {
    const Event* last = hindsight_.boundary;
    return last == nullptr || follows(last->id) || (last->confirms && follows(*last->confirms));
  }

  Turn begin(Phase phase, std::variant<Claim, Submit, Close> terms) const {
    const bool confirmation = passed_gate() && event_.confirms;
    return {.phase = phase,
            .id = confirmation ? *event_.confirms : event_.id,
            .confirmation = confirmation ? std::optional(event_.id) : std::nullopt,
            .actor = event_.actor,
            .since = event_.ts,
            .gated = passed_gate(),
            .terms = std::move(terms)};
  }

  /// Whether `turn` can come after `before` although its writer may not have seen it.
  static bool may_succeed(const Turn& before, const Turn& turn, const std::optional<EventId>& named) {
    if (before.phase == Phase::claimed && named && before.named_by(*named)) return true;
    return turn.phase > before.phase;
  }

  void enter(Turn turn, const std::optional<EventId>& named) {
    if (passed_gate()) {
      enter_gated(std::move(turn), named);
    } else {
      enter_provisional(std::move(turn), named);
    }
  }

  void enter_provisional(Turn turn, const std::optional<EventId>& named) {
    if (!up_to_date()) return lose(turn, hindsight_.boundary->id, hindsight_.boundary->actor);
    if (const Turn* before = standing_.current()) {
      if (!may_succeed(*before, turn, named)) return lose(turn, before->id, before->actor);
      // A gated claim is not ended for good until a gate says so.
      if (!before->gated) supersede(*before, turn, named);
    }
    admit(turn);
    standing_.provisional = std::move(turn);
  }

  void enter_gated(Turn turn, const std::optional<EventId>& named) {
    if (const std::optional<Turn>& before = standing_.gated) {
      // Only a remote that lost its refs, or an import, makes two gated events concurrent.
      if (!up_to_date() && !may_succeed(*before, turn, named)) {
        if (turn.phase == Phase::claimed) fence(turn.actor, before->id, before->actor);
        return;
      }
      if (before->phase == Phase::claimed && before->id != turn.id) supersede(*before, turn, named);
    }
    hindsight_.boundary = &event_;
    forget_loss(turn.id);
    if (standing_.provisional) settle_provisional(turn);
    standing_.gated.reset();
    if (hindsight_.ended.contains(turn.id)) return;
    admit(turn);
    standing_.gated = std::move(turn);
  }

  /// A gated turn voids the provisional one, unless it confirms that one or something that it follows.
  void settle_provisional(Turn& gated) {
    Turn& provisional = *standing_.provisional;
    if (provisional.id == gated.id) {
      gated.since = provisional.since;
      provisional.gated = true;
      provisional.confirmation = gated.confirmation;
      if (provisional.phase != Phase::claimed || follows(provisional.lease.event))
        standing_.provisional.reset();
      return;
    }
    if (gated.confirmation && hindsight_.reaches(provisional.id, gated.id)) return;
    lose(provisional, event_.id, event_.actor);
    standing_.provisional.reset();
  }

  /// The claim `before` ends because of `turn`.
  void supersede(const Turn& before, const Turn& turn, const std::optional<EventId>& named) {
    if (before.phase != Phase::claimed) return;
    if (turn.phase == Phase::claimed) ++standing_.abandoned;
    if (before.actor.id == turn.actor.id) return;
    fence(before.actor, turn.id, turn.actor);
    if (!before.gated && !(named && before.named_by(*named))) lose(before, turn.id, turn.actor);
  }

  void admit(const Turn& turn) {
    std::erase_if(standing_.fences, [&](const Fence& fence) {
      return turn.phase == Phase::closed || fence.actor == turn.actor.id;
    });
  }

  void lose(const Turn& turn, const EventId& rival, const Actor& winner) {
    Loss loss = stake_of(turn);
    if (turn.phase == Phase::claimed && turn.actor.id != winner.id) fence(turn.actor, rival, winner);
    loss.rival = rival;
    loss.winner = winner;
    standing_.losses.push_back(std::move(loss));
  }

  void forget_loss(const EventId& event) {
    std::erase_if(standing_.losses, [&](const Loss& loss) { return loss.event == event; });
  }

  /// A confirmation that comes later in order must not bring `turn` back.
  void end(const EventId& turn) {
    hindsight_.ended.insert(turn);
    forget_loss(turn);
  }

  void fence(const Actor& actor, const EventId& rival, const Actor& by) {
    std::erase_if(standing_.fences, [&](const Fence& known) { return known.actor == actor.id; });
    standing_.fences.push_back({actor.id, rival, by});
  }

  Standing& standing_;
  const Event& event_;
  Hindsight& hindsight_;
};

}  // namespace

Loss stake_of(const Turn& provisional) {
  if (provisional.gated)
    return {.event = provisional.lease.event, .action = Action::renew, .actor = provisional.actor};
  return {
      .event = provisional.id, .action = action_that_began(provisional.phase), .actor = provisional.actor};
}

void apply_to_standing(Standing& standing, const Event& event, Hindsight& hindsight) {
  std::visit(StandingFolder(standing, event, hindsight), event.payload);
}

}  // namespace grite
