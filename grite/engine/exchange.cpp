#include "grite/engine/exchange.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "grite/engine/job.h"
#include "grite/engine/signing.h"
#include "grite/event/hash.h"
#include "grite/log/message.h"
#include "grite/remote/mirror.h"
#include "grite/remote/refs.h"

namespace grite {
namespace {

constexpr int kSendsOfOneCommit = 3;
constexpr int kMostAttempts = 64;
/// A lost race or two is chance. More mean a crowd at the gate.
constexpr int kRacesWithoutWait = 2;
/// The wait holds the remote lock, so it holds up the clone's other agents too.
constexpr Duration kLongestWait = std::chrono::seconds{16};
/// A claim that is older when it arrives says nothing of who is at work now.
constexpr Duration kFreshClaim = std::chrono::minutes{15};
/// With this many of the 256 gates moved, one push in twenty is refused. Hosts limit pushes, not fetches.
constexpr std::int64_t kStaleRefs = 12;

}  // namespace

void each_unsent(Store& store, const RemoteTips& known, const std::function<void(std::string_view)>& visit) {
  const auto head = store.head();
  if (!head) return;
  store.walk(*head, known.commits(), [&](const CommitId& /*commit*/, std::string_view message) {
    std::ranges::for_each(message_lines(message), visit);
  });
}

Exchange::Exchange(Ledger& ledger, Keyring& keyring, Transport& transport)
    : ledger_(ledger),
      keyring_(keyring),
      transport_(transport),
      lock_(ledger.store().lock(LockName::remote)),
      known_(RemoteTips::load(ledger.store())),
      leftovers_(load_pending(ledger.store())) {}

void Exchange::fetch() {
  bool from_mirror = false;
  try {
    transport_.fetch();
  } catch (const OnlyMirrorAnswered&) {
    // That a mirror holds no log does not show that the remote holds none.
    if (ledger_.store().fetched().empty()) throw;
    from_mirror = true;
  }
  ledger_.write([&](Ledger::Writer& writer) { take_in(writer, from_mirror); });
  known_.fetched_at = ledger_.world().now();
  known_.save(ledger_.store());
  fresh_ = true;
  review_leftovers();
}

void Exchange::take_in(Ledger::Writer& writer, bool from_mirror) {
  Store& store = writer.store();
  Tips fetched = store.fetched();
  std::erase_if(fetched, [](const auto& tip) { return !is_log_ref(tip.first); });
  if (!fetched.empty() && !has_joined(store)) join(store);

  std::vector<CommitId> moved;
  for (const auto& [ref, commit] : fetched) {
    if (known_.tip(ref) != commit && store.is_commit(commit)) moved.push_back(commit);
  }
  const Timestamp now = ledger_.world().now();
  known_.stale_at.reset();
  if (known_.fetched_at && !moved.empty())
    known_.stale_at = now + (now - *known_.fetched_at) * kStaleRefs / std::ssize(moved);
  const std::int64_t pulled = writer.absorb(std::move(moved), [&](const Event& event) {
    const bool fresh_claim =
        event.via == Via::gate && event.as<Claim>() != nullptr && event.ts > now - kFreshClaim;
    if (fresh_claim && known_.rival_seen_at != now && !keyring_.find(event.actor)) known_.rival_seen_at = now;
  });
  report_.events_pulled += pulled;
  report_.pulled = report_.pulled || pulled > 0;
  if (from_mirror) {
    for (const auto& [ref, commit] : known_.tips) {
      CommitId& tip = fetched.emplace(ref, commit).first->second;
      if (tip != commit && !(store.is_commit(tip) && store.reaches(tip, commit))) tip = commit;
    }
  }
  note_damage(store, fetched);
  known_.tips = std::move(fetched);
}

void Exchange::note_damage(Store& store, const Tips& fetched) {
  const auto still_reaches = [&](const std::string& ref, const CommitId& commit) {
    const auto now = fetched.find(ref);
    return now != fetched.end() && (now->second == commit || store.reaches(now->second, commit));
  };
  for (const auto& [ref, commit] : known_.tips) {
    if (still_reaches(ref, commit) || !store.is_commit(commit)) continue;
    const auto [debt, first] = known_.owed.emplace(ref, commit);
    if (!first) debt->second = store.head().value_or(commit);
  }
  std::erase_if(known_.owed, [&](const auto& debt) { return still_reaches(debt.first, debt.second); });
}

void Exchange::review_leftovers() {
  if (leftovers_.empty()) return;
  std::vector<Pending> undecided;
  ledger_.write([&](Ledger::Writer& writer) {
    undecided.clear();
    const auto head = writer.store().head();
    for (const Pending& pending : leftovers_) {
      const RefUpdate& update = pending.update;
      if (head && writer.store().reaches(*head, update.commit)) {
        if (!pending.inherited) release_untold(writer, update.commit);
      } else if (!fresh_ || known_.tip(update.ref) == update.expected) {
        undecided.push_back(pending);
      }
    }
  });
  if (undecided.size() == leftovers_.size()) return;
  leftovers_ = std::move(undecided);
  save_pending(ledger_.store(), leftovers_);
}

void Exchange::release_untold(Ledger::Writer& writer, const CommitId& commit) {
  const std::string message = writer.store().message(commit);
  for (const std::string_view line : message_lines(message)) {
    const Event event = decode_trusted(line);
    if (event.as<Claim>() == nullptr || event.confirms || !still_stands(writer.view(), event)) continue;
    const auto signer = keyring_.find(event.actor);
    if (!signer) continue;
    writer.add(sign_all(writer, {{event.subject, Release{event.id, ReleaseCause::untold}}},
                        {*signer, ledger_.world().now()}));
  }
}

void Exchange::settle() {
  review_leftovers();
  if (!leftovers_.empty() && !fresh_) fetch();
  // Once its gate has moved, a push that is still on its way can never land.
  for (int attempt = 0; !leftovers_.empty() || !known_.owed.empty() || !load_nudges(ledger_.store()).empty();
       ++attempt) {
    back_off(attempt);
    move_refs();
  }
}

void Exchange::move_refs() {
  std::vector<Nudge> nudges;
  std::vector<RefUpdate> updates;
  std::int64_t carried = 0;
  ledger_.write([&](Ledger::Writer& writer) {
    nudges = load_nudges(writer.store());
    std::set<std::string> refs;
    for (const Nudge& nudge : nudges) refs.insert(nudge.gate);
    for (const Pending& pending : leftovers_) refs.insert(pending.update.ref);
    for (const auto& [ref, commit] : known_.owed) refs.insert(ref);
    updates.clear();
    for (const std::string& ref : refs) updates.push_back(build(writer.store(), ref, {}));
    carried = count_unsent(writer.store());
  });
  const Delivery delivery = push(std::move(updates));
  if (!delivery.landed.empty()) report_.events_pushed += carried;
  review_leftovers();
  if (!nudges.empty()) {
    const auto lock = ledger_.store().lock(LockName::store);
    std::vector<Nudge> left = load_nudges(ledger_.store());
    std::erase_if(left, [&](const Nudge& nudge) {
      return delivery.landed.contains(nudge.gate) && std::ranges::count(nudges, nudge) > 0;
    });
    save_nudges(ledger_.store(), left);
  }
  if (delivery.failure) throw Error(*delivery.failure);
}

std::int64_t Exchange::count_unsent(Store& store) const {
  std::int64_t count = 0;
  each_unsent(store, known_, [&](std::string_view /*line*/) { ++count; });
  return count;
}

RefUpdate Exchange::build(Store& store, const std::string& ref, std::span<const Event> events) {
  const auto tip = known_.tip(ref);
  std::vector<CommitId> parents;
  if (tip && store.is_commit(*tip)) parents.push_back(*tip);
  if (const auto head = store.head(); head && head != tip) parents.push_back(*head);
  const std::string nonce = ledger_.world().random_id<RequestId>().hex();
  return {ref, tip, store.write_commit(parents, commit_message(events, nonce))};
}

void Exchange::stage(Ledger::Writer& writer, const Parcels& parcels) {
  assert(leftovers_.empty());
  writer.flush();
  staged_.clear();
  for (const auto& [ref, events] : parcels) {
    Pending& pending = staged_.emplace_back(Pending{build(writer.store(), ref, events)});
    for (const Event& event : events) pending.subjects.push_back(hash_of<TaskId>(event.subject));
  }
  save_pending(writer.store(), staged_);
}

Delivery Exchange::send_staged() {
  std::vector<RefUpdate> updates;
  for (const Pending& pending : staged_) updates.push_back(pending.update);
  Delivery delivery = push(std::move(updates));
  leftovers_ = std::exchange(staged_, {});
  std::erase_if(leftovers_,
                [&](const Pending& pending) { return !delivery.unknown.contains(pending.update.ref); });
  save_pending(ledger_.store(), leftovers_);
  return delivery;
}

Delivery Exchange::push(std::vector<RefUpdate> updates) {
  Delivery delivery;
  for (int sends = 1; !updates.empty(); ++sends) {
    const PushResult result = transport_.push(updates);
    std::vector<CommitId> accepted;
    std::erase_if(updates, [&](const RefUpdate& update) {
      if (!result.accepted.contains(update.ref)) return false;
      accepted.push_back(update.commit);
      delivery.landed.insert(update.ref);
      known_.tips[update.ref] = update.commit;
      report_.restored += static_cast<std::int64_t>(known_.owed.erase(update.ref));
      return true;
    });
    if (!accepted.empty()) {
      ledger_.write([&](Ledger::Writer& writer) { writer.absorb(accepted); });
      known_.save(ledger_.store());
    }
    if (updates.empty()) break;

    // What the push said of the others decides nothing: only where their refs are now does.
    try {
      fetch();
    } catch (const Error& error) {
      delivery.failure = error;
      break;
    }
    ledger_.write([&](Ledger::Writer& writer) {
      const auto head = writer.store().head();
      std::erase_if(updates, [&](const RefUpdate& update) {
        const bool landed = head && writer.store().reaches(*head, update.commit);
        if (landed) delivery.landed.insert(update.ref);
        return landed || known_.tip(update.ref) != update.expected;
      });
    });
    if (!updates.empty() && (result.timed_out || sends == kSendsOfOneCommit)) {
      delivery.failure =
          result.failure.value_or(Error(Exit::environment, "the remote did not take the push"));
      break;
    }
    if (!updates.empty()) back_off(sends + 2);
  }
  for (const RefUpdate& update : updates) delivery.unknown.insert(update.ref);
  report_.pushed = report_.pushed || !delivery.landed.empty();
  return delivery;
}

void Exchange::send_unsent(bool publish) {
  for (int attempt = 0;; ++attempt) {
    std::vector<RefUpdate> updates;
    std::int64_t unsent = 0;
    ledger_.write([&](Ledger::Writer& writer) {
      updates.clear();
      unsent = count_unsent(writer.store());
      if (unsent == 0 && !(publish && known_.tips.empty())) return;
      updates.push_back(build(writer.store(),
                              lane_ref(static_cast<unsigned>(ledger_.world().random_below(kLaneCount))), {}));
    });
    if (updates.empty()) return;
    const Delivery delivery = push(std::move(updates));
    if (delivery.failure) throw Error(*delivery.failure);
    if (!delivery.landed.empty()) {
      report_.events_pushed += unsent;
      return;
    }
    back_off(attempt + 1);
    settle();
  }
}

void Exchange::check_attempt(int attempt) const {
  if (attempt >= kMostAttempts) {
    throw Error(Exit::environment,
                fmt::format("{} moved under {} pushes in a row", transport_.name(), attempt),
                "very many clones are writing at once; try again");
  }
}

void Exchange::give_way(int attempt, Duration race) {
  check_attempt(attempt);
  if (attempt < kRacesWithoutWait) return;
  const Duration unit = std::clamp(race, Duration{1}, kLongestWait);
  const Duration window = std::min(unit * (1 << std::min(attempt - kRacesWithoutWait, 16)), kLongestWait);
  ledger_.world().sleep(Duration{ledger_.world().random_below(window.count())});
  fetch();
}

void Exchange::back_off(int attempt) {
  check_attempt(attempt);
  if (attempt < 2) return;
  const std::uint64_t window_ms = std::uint64_t{4} << std::min(attempt, 8);
  ledger_.world().sleep(Duration{ledger_.world().random_below(window_ms)});
}

}  // namespace grite
