#include "tests/miner/scenario_story.h"

#include <chrono>
#include <map>

#include "grite/base/error.h"

namespace grite::test {

std::ostream& operator<<(std::ostream& stream, const Told& told) {
  return stream << Json{{"summary", told.finding.at("summary")},
                        {"subject", told.subject},
                        {"actors", told.actors},
                        {"evidence", told.evidence}};
}

std::vector<Told> mined(const Checkout& checkout, const std::string& mode, Args flags) {
  std::map<std::string, std::string> words;
  for (const Json log = checkout.ok({"log"}); const Json& event : log.at("events")) {
    const std::string actor = event.at("actor_name");
    words[event.at("actor_id")] = actor;
    words[event.at("event_id")] = actor + " " + event.at("kind").get<std::string>();
  }
  flags.insert(flags.begin(), {"mine", "--mode", mode});
  std::vector<Told> findings;
  for (const Json report = checkout.ok(flags); const Json& finding : report.at("findings")) {
    EXPECT_EQ(finding.at("mode"), mode);
    Told told{.subject = finding.at("subject"), .finding = finding};
    for (const Json& id : finding.at("actors")) told.actors.push_back(words.at(id));
    for (const Json& id : finding.at("evidence")) told.evidence.push_back(words.at(id));
    findings.push_back(std::move(told));
  }
  return findings;
}

testing::Matcher<std::vector<Told>> finds(const std::string& subject, const std::vector<std::string>& actors,
                                          const std::vector<std::string>& evidence) {
  using testing::Field;
  return testing::ElementsAre(
      testing::AllOf(Field("subject", &Told::subject, testing::StartsWith(subject)),
                     Field("actors", &Told::actors, testing::IsSupersetOf(actors)),
                     Field("evidence", &Told::evidence, testing::IsSupersetOf(evidence))));
}

void refused(const Checkout& agent, const Args& args) {
  EXPECT_THAT(agent.grite(args), Exits(Exit::conflict));
}

void claim_and_vanish(const Checkout& agent, const std::string& task) {
  const std::chrono::milliseconds expires(
      agent.ok({"claim", task, "--ttl", "50ms"}).at("claim").at("expires_ts").get<std::int64_t>());
  wait_until("the lease has run out", [&] {
    return std::chrono::system_clock::now().time_since_epoch() > expires + std::chrono::milliseconds(1);
  });
}

void claim_and_close(const Checkout& agent, const std::string& task) {
  agent.ok({"claim", task});
  agent.ok({"close", task});
}

void claim_and_release(const Checkout& agent, const std::string& task) {
  agent.ok({"claim", task});
  agent.ok({"release", task});
}

std::vector<Told> ScenarioApart::found(const std::string& mode) const {
  sync_all({ann, bob});
  const Json anns = ann.ok({"mine"});
  const Json bobs = bob.ok({"mine"});
  EXPECT_EQ(anns.at("findings"), bobs.at("findings"));
  EXPECT_EQ(anns.at("metrics"), bobs.at("metrics"));
  return mined(ann, mode);
}

}  // namespace grite::test
