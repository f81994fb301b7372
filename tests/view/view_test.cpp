#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <set>

#include "grite/base/error.h"
#include "grite/event/redaction.h"
#include "grite/state/cycles.h"
#include "grite/state/decide.h"
#include "grite/state/fold.h"
#include "grite/view/schema.h"
#include "grite/view/view_writer.h"
#include "tests/state/random_log.h"

namespace grite {
namespace {

using testing::ElementsAre;
using Entries = std::map<TaskId, Entry>;

std::set<TaskId> ancestors_in(const Entries& tasks, const TaskId& task) {
  std::set<TaskId> found;
  for (auto at = tasks.at(task).task.parent; at && tasks.contains(*at) && found.insert(*at).second;)
    at = tasks.at(*at).task.parent;
  return found;
}

/// The definition of readiness, with no thought for speed.
std::tuple<bool, bool, bool> plain_relations(const Entries& tasks, const TaskId& task) {
  const auto open = [&](const TaskId& other) { return tasks.contains(other) && !tasks.at(other).closed(); };
  const bool open_child = std::ranges::any_of(
      tasks, [&](const auto& other) { return other.second.task.parent == task && open(other.first); });
  bool blocked = std::ranges::any_of(tasks.at(task).task.blocked_by, open);
  bool deferred = tasks.at(task).task.deferred;
  for (const TaskId& ancestor : ancestors_in(tasks, task)) {
    deferred = deferred || tasks.at(ancestor).task.deferred;
    for (const TaskId& blocker : tasks.at(ancestor).task.blocked_by) {
      blocked = blocked || (open(blocker) && !ancestors_in(tasks, blocker).contains(ancestor));
    }
  }
  return {open_child, blocked, deferred};
}

TEST(ViewProperty, AnyOrderAndBatchingGivesTheFoldAndTheDefinedReadiness) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    test::RandomLog log(seed, 7);
    const std::vector<Event> made = log.make(70);
    const std::vector<Event> events = seed % 2 == 0 ? made : log.jumble(made);
    const auto database = open_view(":memory:");
    ViewWriter view(*database);
    for (std::span<const Event> rest = events; !rest.empty();) {
      const std::size_t count = std::min<std::size_t>(rest.size(), 1 + log.below(4));
      view.add(rest.first(count), from_unix_ms(60));
      rest = rest.subspan(count);
    }

    std::map<Subject, std::vector<Event>> by_subject;
    for (const Event& event : made) by_subject[event.subject].push_back(event);
    Entries tasks;
    Digest digest;
    for (const auto& [subject, own] : by_subject)
      digest = digest ^ digest_of(tasks[*TaskId::parse(subject)] = fold(own));
    RC_ASSERT(view.digest() == digest);
    for (const auto& [task, entry] : tasks) {
      const Relations got = view.entry(entry.subject)->relations;
      RC_ASSERT(std::tuple(got.open_child, got.blocked, got.deferred) == plain_relations(tasks, task));
    }
  }));
}

TEST(ViewProperty, BatchesThatWouldHaveAllReadAgainAreHeldBackAndNoneIsLost) {
  test::RandomLog log(1, 1);
  const std::vector<Event> events = log.make(400);
  const auto database = open_view(":memory:");
  ViewWriter view(*database);
  std::int64_t added = 0;
  std::size_t held_back = 0;
  for (const Event& event : events) {
    const std::int64_t count = view.add_batch({event}, from_unix_ms(60), &event == &events.back());
    held_back += count == 0 ? 1 : 0;
    added += count;
  }
  EXPECT_GT(held_back, events.size() * 3 / 4);
  EXPECT_EQ(added, view.event_count());
  EXPECT_EQ(view.digest(), digest_of(fold(events)));
}

TEST(ViewProperty, ARedactHidesTextWheneverItArrivesAndLeavesWhoHasTheTask) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    test::RandomLog log(seed, 1);
    std::vector<Event> made = log.make(30);
    const Entry plain = fold(made);
    const Signer signer(hash_of<KeySeed>("redactor"), "redactor");
    std::set<EventId> named;
    while (named.size() < 6) named.insert(made[log.below(made.size())].id);
    for (const EventId& id : named)
      made.push_back(sign({plain.subject, Redact{id}, {}, plain.heads}, signer));

    const std::vector<Event> events = seed % 2 == 0 ? made : log.jumble(made);
    const auto database = open_view(":memory:");
    ViewWriter view(*database);
    for (std::span<const Event> rest = events; !rest.empty();) {
      const std::size_t count = std::min<std::size_t>(rest.size(), 1 + log.below(4));
      view.add(rest.first(count), from_unix_ms(60));
      rest = rest.subspan(count);
    }

    const Entry hidden = fold(made);
    RC_ASSERT(view.digest() == digest_of(hidden));
    RC_ASSERT(digest_of(Entry{.standing = hidden.standing}) == digest_of(Entry{.standing = plain.standing}));
    RC_ASSERT(hidden.task.blocked_by == plain.task.blocked_by);
    view.each_event({}, [&](const Event& event) {
      const bool is_named = named.contains(event.id) || (event.confirms && named.contains(*event.confirms));
      RC_ASSERT(event.redacted == is_named);
      RC_ASSERT(std::holds_alternative<Malformed>(decode(event.line)) == is_named);
      if (const auto* comment = event.as<Comment>()) RC_ASSERT((comment->body == kRedacted) == is_named);
    });
  }));
}

/// The rules over a real view, with the clock in hand.
class Backlog : public testing::Test {
 protected:
  static TaskId id(const std::string& name) { return hash_of<TaskId>(name); }

  Decision ask(const Request& request, const std::string& actor = "a", std::int64_t skew_ms = 0) {
    const Signer signer(hash_of<KeySeed>(actor), actor);
    const Timestamp stated = (now += Duration{1}) + Duration{skew_ms};
    Decision decision = decide(view, request, {signer.actor(), stated});
    for (Draft draft : decision.drafts) {
      draft.after = view.entry(draft.subject).value_or(Entry{}).heads;
      draft.ts = stated;
      view.add(std::vector{sign(draft, signer)}, now);
    }
    return decision;
  }

  void create(const std::string& name, Create content = {}) {
    content.fields.title = name;
    ask(CreateRequest{id(name), std::move(content)});
  }

  std::vector<std::string> ready(std::optional<std::uint64_t> spread = {}) {
    std::vector<std::string> titles;
    view.each_ready({.now = now, .spread = spread}, [&](const Entry& entry) {
      titles.push_back(entry.task.title);
      return true;
    });
    return titles;
  }

  static Reason reason_of(const Decision& refusal) {
    return std::get<Collision>(refusal.drafts.at(0).payload).reason;
  }

  std::unique_ptr<Database> database = open_view(":memory:");
  ViewWriter view{*database};
  Timestamp now = from_unix_ms(1'000'000);
};

TEST_F(Backlog, BestPriorityGoesFirstThenTheOldest) {
  create("old");
  create("new");
  create("urgent", {.fields = {.priority = 0}});
  EXPECT_THAT(ready(), ElementsAre("urgent", "old", "new"));
  EXPECT_THAT(ready(1), ElementsAre("urgent", "new", "old"));
}

TEST_F(Backlog, ATaskAbandonedThreeTimesGoesLast) {
  create("poison", {.fields = {.priority = 0}});
  create("chore", {.fields = {.priority = 4}});
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(ready().front(), "poison");
    ask(ClaimRequest{id("poison")});
    ask(SweepRequest{.subjects = {id("poison").hex()}}, "b");
  }
  EXPECT_THAT(ready(), ElementsAre("chore", "poison"));
}

TEST_F(Backlog, AnEpicBlockedByItsChildrenBlocksNoneOfThem) {
  create("epic");
  create("one", {.fields = {.parent = id("epic")}});
  create("two", {.fields = {.parent = id("epic")}});
  ask(EditRequest{id("epic"), Depend{.add = {id("one"), id("two")}}});
  EXPECT_THAT(ready(), ElementsAre("one", "two"));
}

TEST_F(Backlog, EachKindOfCycleIsRefused) {
  create("epic");
  create("child", {.fields = {.parent = id("epic")}});
  create("other", {.blocked_by = {id("child")}});
  EXPECT_THROW(ask(EditRequest{id("child"), Depend{.add = {id("child")}}}), Error);
  EXPECT_THROW(ask(EditRequest{id("child"), Depend{.add = {id("other")}}}), Error);
  EXPECT_THROW(ask(EditRequest{id("child"), Depend{.add = {id("epic")}}}), Error);
  EXPECT_THROW(ask(EditRequest{id("epic"), Depend{.add = {id("other")}}}), Error);
  EXPECT_THROW(ask(EditRequest{id("epic"), Update{{.parent = id("child")}}}), Error);
  EXPECT_THROW(create("late", {.fields = {.parent = id("epic")}, .blocked_by = {id("epic")}}), Error);
  EXPECT_TRUE(find_cycles(view, {id("epic"), id("other")}, true).empty());
}

TEST_F(Backlog, ALeaseFromAFastClockLastsOnlyItsLength) {
  create("task");
  ask(ClaimRequest{.task = id("task"), .terms = {Duration{100}}}, "fast", 86'400'000);
  EXPECT_EQ(reason_of(ask(ClaimRequest{id("task")}, "b")), Reason::held);
  now += Duration{100};
  EXPECT_THAT(ready(), ElementsAre("task"));
}

TEST_F(Backlog, AFirstSightInTheFutureIsResetToNow) {
  create("task");
  ask(ClaimRequest{.task = id("task"), .terms = {Duration{100}}});
  now = from_unix_ms(5000);
  view.forget_future_sightings(now);
  EXPECT_TRUE(ready().empty());
  now += Duration{100};
  EXPECT_THAT(ready(), ElementsAre("task"));
}

TEST_F(Backlog, AFenceOutlastsTheClaimThatRaisedItUntilTheActorClaimsAgain) {
  create("task");
  const Held held = {id("task").hex()};
  ask(ClaimRequest{.task = id("task"), .terms = {Duration{1}}});
  ask(ClaimRequest{id("task")}, "b");
  ask(ReleaseRequest{{held}}, "b");
  EXPECT_EQ(reason_of(ask(CloseRequest{held})), Reason::fenced);
  ask(ClaimRequest{id("task")});
  EXPECT_EQ(ask(CloseRequest{held}).verdict, Verdict::accepted);
}

}  // namespace
}  // namespace grite
