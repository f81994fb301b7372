#include "grite/engine/confirmations.h"

#include <algorithm>

#include "grite/engine/job.h"
#include "grite/engine/notices.h"
#include "grite/remote/refs.h"

namespace grite {
namespace {

struct ConfirmationRound {
  Parcels parcels;
  std::vector<Event> collisions;
  /// A refusal is waiting for a fetch.
  bool doubtful = false;
};

void plan_confirmation(Exchange& exchange, const View& view, const Entry& entry, ConfirmationRound& round) {
  const Timestamp now = exchange.ledger().world().now();
  const auto sign_one = [&](Draft draft, const Signer& signer, Via via) {
    return std::move(sign_all(view, {std::move(draft)}, {signer, now, via}).front());
  };
  for (const Loss& loss : entry.standing.losses) {
    if (const auto signer = exchange.keyring().find(loss.actor)) {
      round.collisions.push_back(sign_one(concede(entry, loss), *signer, Via::lane));
    }
  }
  const auto signer =
      entry.standing.provisional ? exchange.keyring().find(entry.standing.provisional->actor) : nullptr;
  if (!signer) return;
  Decision decision = confirm(view, entry, now);
  if (decision.verdict == Verdict::accepted) {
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
      writer.view().each_unsettled([&](const Entry& entry) {
        plan_confirmation(exchange, writer.view(), entry, round);
        return true;
      });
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
