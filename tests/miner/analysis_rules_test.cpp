#include <gmock/gmock.h>

#include <map>
#include <set>

#include "grite/event/hash.h"
#include "miner/analysis/mine.h"
#include "miner/trace/builder.h"

// What needs exact times, wrong clocks or long logs. The scenario tests play each mode through the CLI.

namespace grite::miner {
namespace {

using namespace std::chrono_literals;

class WrittenLog : public testing::Test {
 protected:
  using Names = std::multiset<std::string_view>;

  /// Follows the subject's last event, a minute later.
  Event put(const std::string& actor, const Subject& subject, Payload payload, Via via = Via::gate) {
    clock += 1min;
    Event event = sign({subject, std::move(payload), {}, heads[subject], clock + skews[actor], via},
                       Signer(hash_of<KeySeed>(actor), actor));
    heads[subject] = {event.id};
    return logged.emplace_back(std::move(event));
  }
  Subject task(const std::string& title, const std::string& actor = "planner") {
    Subject subject = hash_of<TaskId>(title + actor).hex();
    put(actor, subject, Create{{title}});
    return subject;
  }
  Event claim(const std::string& actor, const Subject& subject, Via via = Via::gate) {
    return put(actor, subject, Claim{clock + skews[actor] + 24h}, via);
  }
  void refuse(const std::string& actor, const Event& rival, bool picked = false) {
    put(actor, rival.subject, Collision{.holder = rival.actor, .rival = rival.id, .picked = picked});
  }

  Analysis analyse(const MineOptions& options = {}) const {
    TraceBuilder builder;
    for (const Event& event : logged) builder.add(event);
    return mine(builder.finish(), options);
  }
  Names modes() const {
    Names names;
    for (const Finding& finding : analyse().findings) names.insert(name_of(finding.mode));
    return names;
  }
  std::vector<std::string> summaries(Mode mode) const {
    std::vector<std::string> found;
    for (const Finding& finding : analyse().findings) {
      if (finding.mode == mode) found.push_back(finding.summary);
    }
    return found;
  }

  Timestamp clock = from_unix_ms(1'700'000'000'000);
  std::map<std::string, Duration> skews;
  std::map<Subject, std::vector<EventId>> heads;
  std::vector<Event> logged;
};

TEST_F(WrittenLog, AnEmptyLogHasNothingToShow) {
  EXPECT_EQ(analyse(), Analysis());
}

TEST_F(WrittenLog, OrderlyWorkIsMeasuredAndGivesNoFinding) {
  for (int i = 0; i < 32; ++i) {
    const std::string agent = "agent-" + std::to_string(i);
    const Subject subject = task("Task " + std::to_string(i), agent);
    put("first", subject, Release{claim("first", subject).id});
    put("first", "path:src", Release{claim("first", "path:src").id});
    const Event held = claim(agent, subject);
    put("first", subject, Update{{"Renamed"}});
    put(agent, subject, Submit{held.id});
    put("reviewer", subject, Close{});
  }
  const auto [findings, metrics] = analyse();
  EXPECT_TRUE(findings.empty());
  EXPECT_EQ(metrics.claims, 96);
  EXPECT_EQ(metrics.completions, 32);
  EXPECT_EQ(metrics.duplicate_rate, 0);
  EXPECT_EQ(metrics.overwrites, 32);
  EXPECT_EQ(metrics.hold, (Percentiles{1min, 2min, 2min, 2min}));
  EXPECT_EQ(metrics.peak_concurrency, 1);
  EXPECT_DOUBLE_EQ(metrics.fairness, 96.0 * 96 / (33 * (64 * 64 + 32)));
  EXPECT_DOUBLE_EQ(metrics.goodput, 32 / ((32 * 9 - 1) / 60.0));
}

TEST_F(WrittenLog, AConfirmationCountsOnceAndTwoOfflineClosesRace) {
  const Subject subject = task("Mend it");
  const std::vector<EventId> fork = heads[subject];
  const Event close = put("ann", subject, Close{claim("ann", subject, Via::lane).id}, Via::lane);
  logged.push_back(sign({subject, close.payload, close.id, {close.id}, clock, Via::gate},
                        Signer(hash_of<KeySeed>("ann"), "ann")));
  EXPECT_EQ(analyse().metrics.completions, 1);
  EXPECT_EQ(modes(), Names());
  heads[subject] = fork;
  put("bo", subject, Close{claim("bo", subject, Via::lane).id}, Via::lane);
  EXPECT_EQ(analyse().metrics.duplicate_rate, 0.5);
  EXPECT_EQ(modes(), (Names{"race_to_close", "redundant_rediscovery", "double_claim"}));
}

/// The clock of one actor is wrong. Each test expects the same findings whichever it is.
class SkewedLog : public WrittenLog, public testing::WithParamInterface<std::tuple<const char*, int>> {
 protected:
  SkewedLog() { skews[std::get<0>(GetParam())] = std::chrono::hours(std::get<1>(GetParam())); }

  Event claim_for(const std::string& actor, const Subject& subject, Duration lease,
                  std::optional<EventId> takes_over = {}) {
    return put(actor, subject, Claim{clock + skews[actor] + 1min + lease, takes_over});
  }
};

INSTANTIATE_TEST_SUITE_P(
    Hours, SkewedLog, testing::Combine(testing::Values("ann", "bo"), testing::Values(-10, 0, 10)),
    [](const auto& one) {
      const int hours = std::get<1>(one.param);
      return std::string(std::get<0>(one.param)) + (hours < 0 ? "Slow" : hours > 0 ? "Fast" : "Right");
    });

TEST_P(SkewedLog, ClaimsAreDoubleUnlessOneSawTheOthersEnd) {
  const Subject subject = task("Mend it");
  put("bo", subject, Release{claim("bo", subject, Via::lane).id}, Via::lane);
  const Subject path = "path:src";
  put("ann", path, Release{claim("ann", path, Via::lane).id}, Via::lane);
  claim("ann", subject, Via::lane);
  EXPECT_EQ(modes(), Names());
  heads[path] = {};
  clock += 1h;
  claim("bo", path, Via::lane);
  EXPECT_EQ(modes(), Names{"double_claim"});
}

TEST_P(SkewedLog, AClaimBesideACompletionRediscoversEvenIfItWinsTheGate) {
  const Subject subject = task("Mend it");
  const std::vector<EventId> fork = heads[subject];
  put("ann", subject, Close{claim("ann", subject, Via::lane).id}, Via::lane);
  heads[subject] = fork;
  const Event unaware = claim("bo", subject);
  EXPECT_THAT(summaries(Mode::redundant_rediscovery),
              testing::ElementsAre(testing::MatchesRegex("bo claimed .*, unaware of ann's completion")));
  put("bo", subject, Close{unaware.id});
  EXPECT_THAT(summaries(Mode::redundant_rediscovery),
              testing::ElementsAre(testing::MatchesRegex("ann completed .*, unaware of bo's completion")));
  EXPECT_EQ(modes(), (Names{"race_to_close", "redundant_rediscovery", "double_claim"}));
}

TEST_P(SkewedLog, AClaimThatTheFinisherSawIsNoRediscovery) {
  const Subject subject = task("Mend it");
  const std::vector<EventId> fork = heads[subject];
  put("cy", subject, Comment{"On a branch"}, Via::lane);
  heads[subject] = fork;
  put("bo", subject, Release{claim("bo", subject, Via::lane).id}, Via::lane);
  put("ann", subject, Close{claim("ann", subject, Via::lane).id}, Via::lane);
  EXPECT_EQ(modes(), Names());
}

TEST_P(SkewedLog, AnActorThatWinsEveryRaceAndKeepsTheTasksStarvesTheLoser) {
  for (const char* title : {"Lexer", "Linker"}) refuse("bo", claim("ann", task(title)));
  EXPECT_EQ(modes(), Names());
  refuse("bo", claim("ann", task("Loader")));
  EXPECT_EQ(modes(), Names{"lock_starvation"});
}

TEST_P(SkewedLog, AHolderThatHasNotSeenItsFenceIsAZombieOncePastItsOwnLease) {
  const Subject subject = task("Mend it");
  const Event held = claim_for("ann", subject, 1h);
  for (const char* note : {"Is it stuck?", "It seems so", "I will take it"})
    put("bo", subject, Comment{note});
  claim_for("bo", subject, 48h, held.id);
  heads[subject] = {held.id};
  clock += 30min;
  put("ann", subject, Comment{"Within the lease"});
  EXPECT_EQ(modes(), Names{"abandoned_claim"});
  clock += 30min;
  put("ann", subject, Comment{"Half done"});
  EXPECT_THAT(summaries(Mode::zombie_write), testing::ElementsAre(testing::HasSubstr(" once ")));
}

TEST_P(SkewedLog, ALateWriteThatTheFenceSawIsNoZombies) {
  const Subject subject = task("Mend it");
  const Event held = claim_for("ann", subject, 1s);
  put("ann", subject, Comment{"Late, but not yet replaced"});
  claim_for("bo", subject, 48h, held.id);
  EXPECT_EQ(modes(), Names{"abandoned_claim"});
}

TEST_P(SkewedLog, AHolderThatRenewedBesideItsFenceIsWithinItsLease) {
  const Subject subject = task("Mend it");
  const Event held = claim_for("ann", subject, 10min);
  claim_for("bo", subject, 48h, held.id);
  heads[subject] = {held.id};
  put("ann", subject, Comment{"Started"}, Via::lane);
  put("ann", subject, Renew{held.id, clock + skews["ann"] + 2h}, Via::lane);
  clock += 1h;
  put("ann", subject, Comment{"Half done"}, Via::lane);
  EXPECT_THAT(summaries(Mode::zombie_write), testing::IsEmpty());
}

TEST_F(WrittenLog, ADeadlockIsFoundWhateverTheClocksSay) {
  skews["bo"] = -10h;
  const Event left = claim("ann", "path:left");
  const Event right = claim("bo", "path:right");
  refuse("ann", right);
  EXPECT_EQ(modes(), Names());
  refuse("bo", left);
  EXPECT_EQ(modes(), Names{"deadlock"});
}

TEST_F(WrittenLog, TakingTurnsIsNoDeadlock) {
  const Event left = claim("ann", "path:left");
  const Event right = claim("bo", "path:right");
  refuse("bo", left);
  put("ann", left.subject, Release{left.id});
  refuse("ann", right);
  EXPECT_EQ(modes(), Names());
}

TEST_F(WrittenLog, LostPicksStarveOnlyOneWhoDoesNotWin) {
  for (const char* winner : {"ann", "bo", "cy"}) refuse("slow", claim(winner, task(winner)), true);
  EXPECT_EQ(modes(), Names{"lock_starvation"});
  claim("slow", task("Another"));
  EXPECT_EQ(modes(), Names());
}

TEST_F(WrittenLog, ALongWaitCostsWhatItsActorMeasured) {
  const Event held = claim("ann", "path:src");
  put("bo", held.subject, Wait{held.actor, held.id});
  put("ann", held.subject, Release{held.id});
  put("bo", held.subject, Claim{.expires = clock + 1h, .waited = 15min});
  const auto [findings, metrics] = analyse();
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].mode, Mode::lock_starvation);
  EXPECT_EQ(findings[0].wasted, 15min);
  EXPECT_EQ(metrics.wait.p50, 15min);
  EXPECT_TRUE(analyse({.thresholds = {.long_wait = 16min}}).findings.empty());
  EXPECT_TRUE(analyse({.since = clock + 1ms}).findings.empty());
}

TEST_F(WrittenLog, AFencedHolderMayLeaveOneCommentOnceARefusalHasAskedForIt) {
  const Subject subject = task("Mend it");
  const Event lapsed = put("ann", subject, Claim{clock + 90s});
  const Event successor = put("bo", subject, Claim{clock + 1h, lapsed.id});
  put("ann", subject, Collision{Action::renew, Reason::fenced, successor.actor, successor.id});
  put("ann", subject, Comment{"What I found"});
  EXPECT_THAT(summaries(Mode::zombie_write), testing::ElementsAre(testing::HasSubstr(" once ")));
  put("ann", subject, Comment{"And more"});
  EXPECT_THAT(summaries(Mode::zombie_write), testing::ElementsAre(testing::HasSubstr(" 2 times ")));
}

TEST_F(WrittenLog, EvidenceIsCutShortButStillProvesTheFinding) {
  const Event held = claim("ann", task("Mend it"));
  for (int i = 0; i < 200; ++i) refuse("bo", held);
  EXPECT_LT(analyse().findings.at(0).evidence.size(), 30);
  EXPECT_GT(analyse({.thresholds = {.refusals = 150}}).findings.at(0).evidence.size(), 150);
}

}  // namespace
}  // namespace grite::miner
