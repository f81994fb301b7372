#include "grite/engine/confirmations.h"

#include <algorithm>

#include "grite/engine/notices.h"
#include "grite/engine/signing.h"
#include "grite/remote/refs.h"
#include "grite/state/decide.h"
#include "grite/state/path_holds.h"

namespace grite {
namespace {

struct ConfirmationRound {
  Parcels parcels;
  std::vector<Event> collisions;
  /// A refusal is waiting for a fetch.
  bool doubtful = false;
  /// The paths of the claims in `parcels`.
  std::vector<std::pair<ActorId, Glob>> paths;

  /// Notes the paths of a claim, unless another actor's in this round overlaps them. The view does not show
  /// those yet, so such a claim has to wait for the next round.
  bool admit(const Entry& entry) {
    const Turn& turn = *entry.standing.provisional;
    const auto* claim = std::get_if<Claim>(&turn.terms);
    if (claim == nullptr) return true;
    const std::vector<Glob> globs = globs_of(entry, *claim);
    for (const auto& [actor, taken] : paths) {
      if (actor == turn.actor.id) continue;
      for (const Glob& glob : globs) {
        if (overlap(glob, taken)) return false;
      }
    }
    for (const Glob& glob : globs) paths.emplace_back(turn.actor.id, glob);
    return true;
  }
};

void plan_confirmation(Exchange& exchange, Ledger::Writer& writer, const Subject& subject,
                       ConfirmationRound& round) {
  const Entry entry = writer.view().entry(subject).value();
  const Timestamp now = exchange.ledger().world().now();
  const auto sign_one = [&](Draft draft, const Signer& signer, Via via) {
    return std::move(sign_all(writer, {std::move(draft)}, {signer, now, via}).front());
  };
  for (const Loss& loss : entry.standing.losses) {
    if (const auto signer = exchange.keyring().find(loss.actor)) {
      round.collisions.push_back(sign_one(concede(entry, loss), *signer, Via::lane));
    }
  }
  const auto signer =
      entry.standing.provisional ? exchange.keyring().find(entry.standing.provisional->actor) : nullptr;
  if (!signer) return;
  Decision decision = confirm(writer.view(), entry, now);
  if (decision.verdict == Verdict::accepted) {
    if (!round.admit(entry)) return;
    round.parcels[gate_ref(entry)].push_back(
        sign_one(std::move(decision.drafts.front()), *signer, Via::gate));
  } else if (exchange.fresh()) {
    round.collisions.push_back(sign_one(std::move(decision.drafts.front()), *signer, Via::lane));
  } else {
    round.doubtful = true;
  }
}

}  // namespace

bool has_unconfirmed(const View& view, Keyring& keyring) {
  bool found = false;
  view.each_unsettled([&](const Entry& entry) {
    const Standing& standing = entry.standing;
    found = (standing.provisional && keyring.find(standing.provisional->actor)) ||
            std::ranges::any_of(standing.losses,
                                [&](const Loss& loss) { return keyring.find(loss.actor) != nullptr; });
    return !found;
  });
  return found;
}

void confirm_all(Exchange& exchange) {
  for (int attempt = 0;; ++attempt) {
    exchange.settle();
    ConfirmationRound round;
    std::int64_t carried = 0;
    exchange.ledger().write([&](Ledger::Writer& writer) {
      round = {};
      std::vector<Subject> unsettled;
      writer.view().each_unsettled([&](const Entry& entry) {
        unsettled.push_back(entry.subject);
        return true;
      });
      for (const Subject& subject : unsettled) plan_confirmation(exchange, writer, subject, round);
      post_notices(writer.store(), round.collisions);
      writer.add(round.collisions);
      if (round.parcels.empty()) return;
      exchange.stage(writer, round.parcels);
      carried = exchange.count_unsent(writer.store());
    });
    if (round.parcels.empty() && !round.doubtful) return;
    if (round.parcels.empty()) {
      exchange.fetch();
      continue;
    }
    const Delivery delivery = exchange.send_staged();
    SyncReport& report = exchange.report();
    if (!delivery.landed.empty()) report.events_pushed += carried;
    for (const std::string& gate : delivery.landed) {
      report.confirmed += std::ssize(round.parcels[gate]);
      report.events_pushed += std::ssize(round.parcels[gate]);
    }
    if (delivery.failure) throw Error(*delivery.failure);
    exchange.back_off(attempt);
  }
}

}  // namespace grite
