#include <fmt/format.h>

#include <tuple>

#include "miner/detectors/detectors.h"
#include "miner/detectors/evidence.h"

namespace grite::miner {
namespace {

/// A claim that was won, or a setback.
struct Bid {
  ActorIndex actor = kNone;
  SubjectIndex subject = kNone;
  StepIndex step = kNone;
  Timestamp ts;
  const Setback* setback = nullptr;
  bool waits = false;
};

/// Of the actors that were ever kept out.
std::vector<Bid> bids_of(const Trace& trace) {
  std::vector<Bid> bids;
  std::vector<bool> kept_out(trace.actors.size());
  for (const std::vector<Setback>* setbacks : {&trace.collisions, &trace.waits}) {
    for (const Setback& setback : *setbacks) {
      const Step& step = trace.steps[setback.step];
      if (!is_kept_out(trace, setback) &&
          !(setback.picked && setback.holder != step.actor && setback.holder != kNone))
        continue;
      bids.push_back({step.actor, step.subject, setback.step, step.ts, &setback, step.kind == Kind::wait});
      kept_out[step.actor] = true;
    }
  }
  for (const Hold& hold : trace.holds) {
    if (kept_out[hold.actor] && hold.ending != Ending::lost && hold.ending != Ending::untold)
      bids.push_back({hold.actor, hold.subject, hold.claim, hold.start});
  }
  return bids;
}

/// Calls `visit` with each stretch of setbacks, and whether a win ended it.
template <class Visit>
void each_dry_spell(std::span<const Bid> bids, const Visit& visit) {
  const auto won = [](const Bid& bid) { return bid.setback == nullptr; };
  each_run(bids, won, [&](std::span<const Bid> run) {
    if (!won(run.front())) visit(run, &run.back() != &bids.back());
  });
}

Duration longest_wait(std::span<const Bid> spell) {
  Duration longest{};
  for (const Bid& bid : spell) longest = std::max(longest, bid.setback->waited);
  return longest;
}

Finding starvation_in(const Trace& trace, std::span<const Bid> spell, const Thresholds& thresholds) {
  Finding finding = {.subject = spell.back().subject, .actors = {spell.front().actor}};
  std::vector<StepIndex> refusals;
  Timestamp end = spell.front().ts;
  for (const Bid& bid : spell) {
    if (!bid.waits) refusals.push_back(bid.step);
    finding.actors.push_back(bid.setback->holder);
    end = std::max(end, bid.waits ? bid.ts + bid.setback->waited : bid.ts);
  }
  keep_distinct(finding.actors);
  finding.evidence = sample_of(trace, refusals, thresholds.refusals);
  for (const StepIndex step : std::vector(finding.evidence))
    finding.evidence.push_back(item_at(trace.collisions, step)->rival);
  const Setback& longest = *std::ranges::max(spell, {}, [](const Bid& bid) {
                              return std::pair(bid.setback->waited, bid.waits);
                            }).setback;
  finding.evidence.insert(finding.evidence.end(), {longest.step, longest.outcome, longest.rival});
  finding.wasted = std::max(end - spell.front().ts, longest.waited);
  return finding;
}

void find_starved_of_one(const Trace& trace, std::vector<Bid>& bids, const Thresholds& thresholds,
                         std::vector<Finding>& findings) {
  std::ranges::sort(bids, {}, [](const Bid& bid) { return std::pair(bid.actor, bid.step); });
  const auto visit = [&](std::span<const Bid> spell, bool /*won*/) {
    const auto refusals = std::ranges::count(spell, false, &Bid::waits);
    const Duration waited = longest_wait(spell);
    if (refusals < thresholds.refusals && (waited < thresholds.long_wait || waited == Duration{})) return;
    Finding& finding = findings.emplace_back(starvation_in(trace, spell, thresholds));
    const std::string& name = trace.actors[spell.front().actor].name;
    const std::string holders = names_of(trace, std::span(finding.actors).subspan(1));
    finding.summary = refusals >= thresholds.refusals
                          ? fmt::format("{} was refused {} {} times running, held by {}", name,
                                        trace.label(finding.subject), refusals, holders)
                          : fmt::format("{} waited {} for {}, held by {}", name, format_duration(waited),
                                        trace.label(finding.subject), holders);
  };
  each_run(
      bids, [](const Bid& bid) { return std::pair(bid.actor, bid.subject); },
      [&](std::span<const Bid> own) { each_dry_spell(own, visit); });
}

/// The order across subjects is that of the loser's own clock, and the others' wins are the rivals that it
/// names.
void find_always_beaten(const Trace& trace, std::vector<Bid>& bids, const Thresholds& thresholds,
                        std::vector<Finding>& findings) {
  std::erase_if(bids, [](const Bid& bid) { return bid.waits; });
  std::ranges::sort(bids, {}, [](const Bid& bid) {
    return std::tuple(bid.actor, bid.ts, bid.setback == nullptr, bid.step);
  });
  const auto visit = [&](std::span<const Bid> spell, bool won) {
    // Picks that were lost on the quick way to a win belong to a request that was served.
    if (won && spell.back().ts - spell.front().ts < thresholds.long_wait) {
      while (!spell.empty() && spell.back().setback->picked) spell = spell.first(spell.size() - 1);
    }
    if (std::ssize(spell) < thresholds.refusals ||
        std::ranges::count(spell, spell.front().subject, &Bid::subject) == std::ssize(spell))
      return;
    std::vector<StepIndex> rivals;
    for (const Bid& bid : spell) rivals.push_back(bid.setback->rival);
    keep_distinct(rivals);
    if (std::ssize(rivals) < thresholds.refusals) return;
    Finding& finding = findings.emplace_back(starvation_in(trace, spell, thresholds));
    finding.evidence.insert(finding.evidence.end(), rivals.begin(), rivals.begin() + thresholds.refusals);
    finding.summary =
        fmt::format("{} lost {} claims running to {}, and won none", trace.actors[spell.front().actor].name,
                    spell.size(), names_of(trace, std::span(finding.actors).subspan(1)));
  };
  each_run(
      bids, [](const Bid& bid) { return bid.actor; },
      [&](std::span<const Bid> own) { each_dry_spell(own, visit); });
}

}  // namespace

std::vector<Finding> find_lock_starvation(const Trace& trace, const Thresholds& thresholds) {
  std::vector<Finding> findings;
  std::vector<Bid> bids = bids_of(trace);
  find_starved_of_one(trace, bids, thresholds, findings);
  find_always_beaten(trace, bids, thresholds, findings);
  return findings;
}

}  // namespace grite::miner
