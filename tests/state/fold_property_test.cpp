#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "grite/state/digest.h"
#include "grite/state/fold.h"
#include "tests/state/random_log.h"

namespace grite {
namespace {

/// The digest, and what it leaves out.
std::string whole_state(const Entry& entry) {
  std::string text = fmt::format("{} {} {} {}", digest_of(entry).hex(), entry.depth, entry.standing.abandoned,
                                 unix_ms(entry.task.updated));
  for (const EventId& head : entry.heads) text += " head " + head.brief();
  for (const Loss& loss : entry.standing.losses) text += " loss " + loss.event.brief() + loss.rival.brief();
  for (const Fence& fence : entry.standing.fences)
    text += " fence " + fence.actor.brief() + fence.rival.brief();
  return text;
}

/// RapidCheck prints its seed, and RC_PARAMS="seed=N" replays it.
void for_random_logs(const std::function<void(test::RandomLog&, const std::vector<Event>&)>& property) {
  EXPECT_TRUE(rc::check([&](std::uint64_t seed) {
    test::RandomLog log(seed, 1);
    property(log, log.make(1 + log.below(60)));
  }));
}

TEST(FoldProperty, ShuffledAndDuplicatedEventsGiveOneState) {
  for_random_logs([](test::RandomLog& log, const std::vector<Event>& events) {
    for (int i = 0; i < 3; ++i) RC_ASSERT(whole_state(fold(log.jumble(events))) == whole_state(fold(events)));
  });
}

TEST(FoldProperty, ExtendingAnEntryGivesWhatAWholeFoldGives) {
  for_random_logs([](test::RandomLog& /*log*/, const std::vector<Event>& events) {
    Entry entry;
    for (std::size_t i = 0; i < events.size(); ++i) {
      const Entry whole = fold(std::span(events).first(i + 1));
      if (extend(entry, events[i])) RC_ASSERT(whole_state(entry) == whole_state(whole));
      entry = whole;
    }
  });
}

TEST(FoldProperty, AReleasedClaimIsNeverInEffect) {
  for_random_logs([](test::RandomLog& /*log*/, const std::vector<Event>& events) {
    const History history = history_of(events);
    const Entry entry = fold(events, history);
    const Turn* claim = entry.standing.in(Phase::claimed);
    for (const Event& event : events) {
      const auto* release = event.as<Release>();
      if (claim != nullptr && release != nullptr && history.reaches(event.id, release->claim))
        RC_ASSERT(claim->id != release->claim);
    }
  });
}

TEST(FoldProperty, ReachingIsTheClosureOfAfter) {
  for_random_logs([](test::RandomLog& log, const std::vector<Event>& events) {
    std::map<EventId, std::set<EventId>> reached;
    for (const Event& event : events) {
      reached[event.id].insert(event.id);
      for (const EventId& parent : event.after)
        reached[event.id].insert(reached[parent].begin(), reached[parent].end());
    }
    const History history = history_of(log.jumble(events));
    for (const Event& earlier : events) {
      for (const Event& later : events) {
        if (history.reaches(later.id, earlier.id) != reached[later.id].contains(earlier.id))
          RC_FAIL(later.line);
      }
    }
  });
}

}  // namespace
}  // namespace grite
