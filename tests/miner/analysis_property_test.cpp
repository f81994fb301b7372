#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "miner/analysis/mine.h"
#include "miner/trace/builder.h"
#include "tests/state/random_log.h"

namespace grite::miner {
namespace {

Trace trace_of_events(const std::vector<Event>& events) {
  TraceBuilder builder;
  for (const Event& event : events) builder.add(event);
  return builder.finish();
}

/// Adds refusals and waits that name a rival on any subject, which a random log lacks.
void add_random_setbacks(test::RandomLog& log, std::vector<Event>& events) {
  std::vector<Event> claims;
  std::ranges::copy_if(events, std::back_inserter(claims),
                       [](const Event& event) { return event.as<Claim>() != nullptr; });
  for (std::size_t i = 0; i < 2 * claims.size(); ++i) {
    const Event& rival = claims[log.below(claims.size())];
    const Event& seen = events[log.below(events.size())];
    const std::vector<Payload> payloads = {
        Collision{.holder = rival.actor, .rival = rival.id, .waited = Duration{log.below(3)}},
        Collision{static_cast<Action>(log.below(6)), static_cast<Reason>(log.below(9)), seen.actor, seen.id},
        Wait{rival.actor, rival.id}};
    const Signer signer(hash_of<KeySeed>(seen.actor.name), seen.actor.name);
    events.push_back(
        sign({seen.subject, payloads[log.below(3)], {}, {seen.id}, from_unix_ms(log.below(150))}, signer));
  }
}

/// RapidCheck prints its seed, and RC_PARAMS="seed=N" replays it.
TEST(Analysis, EqualSetsOfEventsGiveEqualFindingsThatCiteThem) {
  std::set<Mode> met;
  EXPECT_TRUE(rc::check([&](std::uint64_t seed) {
    test::RandomLog log(seed, 3);
    std::vector<Event> events = log.make(60);
    add_random_setbacks(log, events);
    // A log may lack events that others name.
    std::erase_if(events, [&](const Event& /*event*/) { return log.below(20) == 0; });
    const MineOptions options = {.thresholds = {.convoy = 2}};
    const Trace trace = trace_of_events(events);
    const Trace jumbled = trace_of_events(log.jumble(events));
    const Analysis analysis = mine(trace, options);
    RC_ASSERT(std::ranges::equal(trace.steps, jumbled.steps, {}, &Step::id, &Step::id));
    RC_ASSERT(analysis == mine(jumbled, options));
    for (const Finding& finding : analysis.findings) {
      met.insert(finding.mode);
      RC_ASSERT(!finding.evidence.empty() && !finding.actors.empty() && finding.wasted >= Duration{});
      for (const StepIndex step : finding.evidence)
        RC_ASSERT(std::ranges::count(events, trace.steps.at(step).id, &Event::id) > 0);
    }
  }));
  EXPECT_GE(met.size(), 10) << "the logs are too tame to show much";
}

}  // namespace
}  // namespace grite::miner
