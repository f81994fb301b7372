#include "grite/state/fold.h"

#include <gmock/gmock.h>

#include "grite/event/hash.h"

namespace grite {
namespace {

using testing::ElementsAre;

/// One task's events, written by hand. Each is later than the one before.
class Fold : public testing::Test {
 protected:
  EventId add(const std::string& actor, Payload payload, std::vector<EventId> after, Via via = Via::lane,
              std::optional<EventId> confirms = {}) {
    const Draft draft = {TaskId{}.hex(),
                         std::move(payload),
                         confirms,
                         std::move(after),
                         from_unix_ms(std::ssize(events_)),
                         via};
    return events_.emplace_back(sign(draft, Signer(hash_of<KeySeed>(actor), actor))).id;
  }
  EventId create() { return add("a", Create{.fields = {.title = "first"}, .labels = {"old"}}, {}); }

  Entry entry() const { return fold(events_); }
  std::string holder() const {
    const Entry now = entry();
    return now.standing.in(Phase::claimed) != nullptr ? now.standing.current()->actor.name : "";
  }

 private:
  std::vector<Event> events_;
};

const Claim kClaim = {from_unix_ms(1000)};

TEST_F(Fold, DepthBeatsTheClockForAField) {
  const EventId root = create();
  add("a", Update{{.title = "deep"}}, {add("a", Comment{"x"}, {root})});
  add("b", Update{{.title = "late"}}, {root});
  EXPECT_EQ(entry().task.title, "deep");
}

TEST_F(Fold, AnAddBeatsAConcurrentRemove) {
  const EventId root = create();
  add("a", Label{.add = {"new"}}, {root});
  add("b", Label{.remove = {"new", "old"}}, {add("b", Comment{"x"}, {root})});
  EXPECT_THAT(entry().task.labels, ElementsAre("new"));
}

TEST_F(Fold, AGatedClaimBeatsAnOlderProvisionalOne) {
  const EventId root = create();
  const EventId offline = add("a", kClaim, {root});
  add("b", kClaim, {root}, Via::gate);
  EXPECT_EQ(holder(), "b");
  ASSERT_EQ(entry().standing.losses.size(), 1U);
  EXPECT_EQ(entry().standing.losses.front().event, offline);
}

TEST_F(Fold, TheLoserOfTwoProvisionalClaimsDoesNotComeBack) {
  const EventId root = create();
  const EventId first = add("a", kClaim, {root});
  const EventId second = add("b", kClaim, {root});
  EXPECT_EQ(holder(), "a");
  add("a", Release{first}, {first, second});
  EXPECT_EQ(holder(), "");
}

TEST_F(Fold, AStaleReleaseLeavesTheNextHolderAlone) {
  const EventId first = add("a", kClaim, {create()}, Via::gate);
  add("b", Claim{kClaim.expires, first}, {first}, Via::gate);
  add("a", Release{first}, {first});
  EXPECT_EQ(holder(), "b");
}

TEST_F(Fold, ALateConfirmationDoesNotUndoARelease) {
  const EventId claim = add("a", kClaim, {create()});
  add("a", Release{claim}, {claim});
  add("a", kClaim, {claim}, Via::gate, claim);
  EXPECT_EQ(holder(), "");
}

TEST_F(Fold, ALateConfirmationDoesNotVoidWhatFollowedItsClaim) {
  const EventId claim = add("a", kClaim, {create()});
  add("a", Close{claim}, {claim});
  add("a", kClaim, {claim}, Via::gate, claim);
  EXPECT_TRUE(entry().closed());
  EXPECT_TRUE(entry().standing.losses.empty());
}

TEST_F(Fold, AConfirmedClaimAnswersToBothIds) {
  const EventId claim = add("a", kClaim, {create()});
  const EventId confirmation = add("a", kClaim, {claim}, Via::gate, claim);
  EXPECT_EQ(entry().standing.gated->id, claim);
  add("a", Release{confirmation}, {confirmation});
  EXPECT_EQ(holder(), "");
}

TEST_F(Fold, OfTwoClaimsWonAcrossAWipeTheFirstHoldsAndTheOtherIsFenced) {
  const EventId root = create();
  add("a", kClaim, {root}, Via::gate);
  add("b", kClaim, {root}, Via::gate);
  EXPECT_EQ(holder(), "a");
  ASSERT_EQ(entry().standing.fences.size(), 1U);
  EXPECT_EQ(entry().standing.fences.front().by.name, "a");
}

TEST(Lease, OneFromTheFutureLastsItsLengthFromFirstSight) {
  const Lease lease = {
      .start = from_unix_ms(9000), .stated_end = from_unix_ms(9100), .seen = from_unix_ms(50)};
  EXPECT_EQ(lease.end(), from_unix_ms(150));
}

}  // namespace
}  // namespace grite
