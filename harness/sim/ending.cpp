#include "harness/sim/ending.h"

#include <algorithm>

namespace grite::harness::sim {
namespace {

/// Events go out, lost offline work is conceded, that goes out, and a last round finds nothing to do.
constexpr int kMostRounds = 6;

void sync_until_quiet(Fleet& fleet, const std::vector<std::shared_ptr<Process>>& processes) {
  std::size_t quiet = 0;
  for (std::size_t turn = 0; quiet < processes.size(); ++turn) {
    if (turn == kMostRounds * processes.size())
      return fleet.journal.fail(Invariant::convergence, "the clones never stop pushing");
    const std::size_t clone = turn % processes.size();
    Process& process = *processes[clone];
    Caller caller = process.begin({.actor = fleet.sites[clone].actors.front(), .words = "sync"}, {});
    const SyncReport report = process.engine().sync(caller);
    fleet.journal.count(Count::refs_restored, report.restored);
    quiet = report.pushed ? 1 : quiet + 1;
  }
}

void check_at_rest(Fleet& fleet, const Site& site, Process& process) {
  const Chronicle& chronicle = fleet.witness.chronicle();
  const auto fail = [&](std::string_view what) {
    fleet.journal.fail(Invariant::convergence, fmt::format("at rest, clone {} {}", site.number, what));
  };
  const Marks& log = chronicle.commit(site.disk.head()).events;
  if (const Marks lost = fleet.witness.acknowledged() & ~log; lost.any()) {
    fleet.journal.fail(Invariant::nothing_lost,
                       fmt::format("clone {} never got {}", site.number, describe(chronicle.first_of(lost))));
  }
  if (const Marks odd = log ^ fleet.witness.on_remote(); odd.any())
    fail("and the remote differ by " + describe(chronicle.first_of(odd)));
  if (const SyncState state = process.engine().sync_state(); state.pending > 0 || state.unsent > 0)
    fail("has commits pending or events unsent");
  process.engine().read([&](const View& view) {
    fleet.witness.check_view(view, fleet.chance());
    view.each_unsettled([&](const Entry& entry) {
      fail("has offline work on " + brief(entry.subject) + " that is neither confirmed nor withdrawn");
      return false;
    });
  });
}

/// The fold must name the holder that the answers do, and a claim that ended in an error must not stand.
void check_holder(Fleet& fleet, const Subject& subject, const Deed* expected,
                  const std::optional<Turn>& shown) {
  if (expected == nullptr ? shown.has_value() : !shown || !expected->named_by(shown->id)) {
    fleet.journal.fail(Invariant::one_winner,
                       fmt::format("the state gives {} to {}, and the answers to {}", brief(subject),
                                   shown ? shown->id.brief() : "nobody",
                                   expected != nullptr ? describe(*expected->event) : "nobody"));
  }
  if (expected == nullptr || expected->event->as<Claim>() == nullptr ||
      !fleet.witness.has_failed(*expected->event) || fleet.witness.winners().was_told(*expected)) {
    return;
  }
  if (fleet.witness.winners().straddles_wipe(*expected))
    return fleet.journal.count(Count::untold_claims_kept);
  fleet.journal.fail(Invariant::convergence,
                     describe(*expected->event) + " was told to nobody, and never released");
}

std::size_t depth_of(const Chronicle& chronicle, const Event& event) {
  std::size_t depth = 0;
  for (const EventId& earlier : event.after)
    depth = std::max(depth, 1 + depth_of(chronicle, chronicle.event(chronicle.number_of(earlier).value())));
  return depth;
}

/// The promise that outlives a wipe: of the claims that were won, at most one can still be renewed; and of
/// just two, it is the first in order.
void check_fork(Fleet& fleet, const std::vector<std::shared_ptr<Process>>& processes,
                const Winners::Contest& contest, const std::optional<Turn>& shown) {
  std::vector<Deed> claims;
  std::ranges::copy_if(contest.gated, std::back_inserter(claims),
                       [](const Deed& deed) { return deed.event->as<Claim>() != nullptr; });
  if (claims.size() == 2 && contest.moves.size() == 2) {
    const Deed& first = std::ranges::min(claims[0], claims[1], {}, [&](const Deed& deed) {
      return std::tuple(depth_of(fleet.witness.chronicle(), *deed.event), deed.event->ts, deed.event->id);
    });
    if (!shown || !first.named_by(shown->id))
      fleet.journal.fail(Invariant::one_winner,
                         describe(*first.event) + " is first in order, and does not hold");
  }
  std::set<EventId> renewed;
  for (const Deed& claim : claims) {
    const Event& event = *claim.event;
    const EventId id = event.confirms.value_or(event.id);
    Process& process = *processes[claim.commit->by.clone];
    const Order probe = {.actor = event.actor.name,
                         .request = RenewRequest{{{event.subject, id.hex()}}},
                         .words = fmt::format("renew {} --claim {}", brief(event.subject), id.brief())};
    const auto outcome = process.run(probe, process.life().random_id<RequestId>());
    fleet.journal.count(Count::holders_probed);
    if (outcome && outcome->verdict == Verdict::accepted) renewed.insert(id);
  }
  if (renewed.size() > 1)
    fleet.journal.fail(Invariant::one_winner,
                       "after a wipe was mended, two claims of one subject were renewed");
}

}  // namespace

void check_ending(Fleet& fleet, const std::vector<std::shared_ptr<Process>>& processes) {
  fleet.journal.say("the faults stop");
  sync_until_quiet(fleet, processes);
  for (const Site& site : fleet.sites) check_at_rest(fleet, site, *processes[site.number]);
  fleet.witness.sees_rest();

  const Winners& winners = fleet.witness.winners();
  fleet.journal.count(Count::seeds_with_wipe, fleet.witness.remote_was_wiped() ? 1 : 0);
  fleet.journal.count(Count::seeds_with_two_winners, winners.double_yeses() > 0 ? 1 : 0);
  fleet.journal.count(Count::two_winners, winners.double_yeses());
  for (const auto& [subject, contest] : winners.contests()) {
    if (fleet.journal.failed()) return;
    std::optional<Turn> shown;
    processes.front()->engine().read([&, &name = subject](const View& view) {
      shown = view.entry(name).value_or(Entry{}).standing.gated;
    });
    if (contest.forked) {
      check_fork(fleet, processes, contest, shown);
    } else {
      check_holder(fleet, subject, winners.standing(contest), shown);
    }
  }
}

}  // namespace grite::harness::sim
