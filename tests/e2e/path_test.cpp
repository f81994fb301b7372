#include <algorithm>

#include "tests/e2e/story.h"

namespace grite::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

Args paths_in(const Json& data) {
  Args paths;
  for (const Json& claim : data.at("claims")) paths.push_back(claim.at("path"));
  return paths;
}

Args held_paths(const Checkout& checkout) {
  return paths_in(checkout.ok({"status"}));
}

void wait_for_expiry(const Checkout& checkout) {
  wait_until("the leases to run out", [&] {
    const Json claims = checkout.ok({"status"}).at("claims");
    return std::ranges::all_of(claims, [](const Json& claim) { return claim.at("expired") == true; });
  });
}

class Paths : public testing::Test {
 protected:
  Sandbox box;
  Checkout alice = box.repository().as("alice");
  Checkout bob = alice.as("bob");
};

TEST_F(Paths, GlobsThatCouldMatchOnePathExcludeEachOther) {
  EXPECT_EQ(alice.ok({"claim", "path", "src/**"}).at("claim").at("path"), "src/**");

  const Reply refused = bob.grite({"claim", "path", "src/a/*.c"});

  ASSERT_THAT(refused, AllOf(IsRefusedFor("alice"), Fails(Exit::conflict, "overlaps path src/**")));
  EXPECT_EQ(refused.error.at("details").at("contested"), "path:src/**");
  EXPECT_THAT(bob.human({"status"}).out, HasSubstr("src/**"));
  EXPECT_THAT(bob.human({"log"}).out, HasSubstr("by alice through path:src/**"));
  bob.ok({"claim", "path", "docs/*.md"});
  alice.ok({"release", "path", "src/**"});
  bob.ok({"claim", "path", "src/a/*.c"});
}

TEST_F(Paths, ClaimRenewAndReleaseAreAllOrNone) {
  alice.ok({"claim", "path", "b"});
  EXPECT_THAT(bob.grite({"claim", "path", "a", "b/x", "c"}), IsRefusedFor("alice"));
  EXPECT_THAT(held_paths(bob), ElementsAre("b"));

  bob.ok({"claim", "path", "a", "c"});
  EXPECT_THAT(bob.grite({"renew", "path", "a", "b"}), IsRefusedFor("alice"));
  EXPECT_THAT(bob.grite({"release", "path", "a", "b"}), IsRefusedFor("alice"));
  EXPECT_THAT(bob.events("renew"), IsEmpty());
  EXPECT_THAT(held_paths(bob), SizeIs(3));

  EXPECT_THAT(paths_in(bob.ok({"renew", "path", "a", "c", "--ttl", "5h"})), ElementsAre("a", "c"));
  EXPECT_THAT(bob.ok({"release", "path", "a", "c", "--note", "done"}).at("released"), SizeIs(2));
}

TEST_F(Paths, TheyAreReadFromTheCurrentDirectoryAsInGit) {
  write_file(alice.path() / "src/main.c", "");
  const Json data = alice.ok({"-C", "src", "claim", "path", "./a//b/", "../docs", ":/top", "x/../main.c",
                              (alice.path() / "abs/*.h").string(), "{p,q{1,2}}.c", "*.d/", "main.c"});

  EXPECT_THAT(paths_in(data), UnorderedElementsAre("src/a/b", "docs", "top", "src/main.c", "abs/*.h",
                                                   "src/p.c", "src/q1.c", "src/q2.c", "src/*.d/**"));
}

TEST_F(Paths, OneThatIsEmptyOutsideOrEndlessIsBadInput) {
  std::string endless;
  for (int i = 0; i < 40; ++i) endless += "{a,b}";
  for (const std::string& glob :
       Args{"", "..", "../repo2/x", ":/..", (box / "other").string(), ":!src", endless})
    EXPECT_THAT(alice.grite({"claim", "path", "fine", glob}), Exits(Exit::bad_input)) << glob;
  EXPECT_THAT(held_paths(alice), IsEmpty());
}

TEST_F(Paths, TheNameOfTheCurrentDirectoryStaysLiteral) {
  write_file(alice.path() / "app/[id]/page.ts", "");
  write_file(alice.path() / "a*/x", "");
  alice.ok({"-C", "app/[id]", "claim", "path", "*.ts"});
  alice.ok({"-C", "a*", "claim", "path", "."});

  bob.ok({"claim", "path", "app/i/page.ts", "ab"});
  EXPECT_THAT(bob.grite({"claim", "path", "app/[id]/page.ts"}), IsRefusedFor("alice"));
  EXPECT_THAT(bob.grite({"-C", "a*", "claim", "path", "x"}), IsRefusedFor("alice"));
  alice.ok({"release", "path", "app/[id]/*.ts"});
}

TEST_F(Paths, NothingIsBelowAFile) {
  write_file(alice.path() / "Makefile", "");
  write_file(alice.path() / "LICENSE", "");
  EXPECT_EQ(alice.ok({"claim", "path", "Makefile"}).at("claim").at("file"), true);
  alice.ok({"claim", alice.create("Relicense", {"--path", "LICENSE"})});

  EXPECT_THAT(bob.grite({"claim", "path", "**/*.c"}), Exits(Exit::ok));
}

TEST_F(Paths, ReleaseFindsTheClaimHoweverItIsSpelled) {
  write_file(alice.path() / "src/a.c", "");
  for (const std::string& spelling :
       Args{"src/", "./src", ":/src", "src/**", (alice.path() / "src").string()}) {
    alice.ok({"-C", "src", "claim", "path", "."});
    EXPECT_THAT(alice.grite({"release", "path", spelling}), Exits(Exit::ok)) << spelling;
  }
  write_file(alice.path() / "[x]/gone.c", "");
  alice.ok({"claim", "path", "[x]/gone.c"});
  remove(alice.path() / "[x]/gone.c");
  EXPECT_THAT(alice.grite({"-C", "[x]", "release", "path", "gone.c"}), Exits(Exit::ok));
}

TEST_F(Paths, AForcedReleaseFencesTheHolder) {
  alice.ok({"claim", "path", "src"});
  EXPECT_EQ(bob.ok({"release", "path", "src/", "--force"}).at("released").at(0).at("actor_name"), "alice");
  EXPECT_THAT(alice.grite({"renew", "path", "src"}), Fails(Exit::conflict, "fenced"));
}

TEST_F(Paths, ATasksPathsAreHeldWithItAndOthersArePassedOver) {
  const std::string first = alice.create("Parser", {"--path", "src/**", "--priority", "0"});
  const std::string second = alice.create("Lexer", {"--path", "src/a/*.c", "--priority", "1"});
  const std::string third = alice.create("Manual", {"--path", "docs"});
  alice.ok({"claim", first});

  EXPECT_THAT(bob.grite({"claim", "path", "src/b.c"}),
              Fails(Exit::conflict, "path src/** of " + first.substr(0, 8)));
  EXPECT_THAT(bob.grite({"claim", second}), IsRefusedFor("alice"));
  EXPECT_EQ(bob.ok({"claim", "task"}).at("task").at("id"), third);
  EXPECT_THAT(bob.grite({"claim", "task"}), Fails(Exit::not_found, "1 passed over for held paths"));

  alice.ok({"close", first});
  EXPECT_EQ(bob.ok({"claim", "task"}).at("task").at("id"), second);
}

using PathsAcrossClones = TwoClones;

TEST_F(PathsAcrossClones, OverlappingClaimsInARaceHaveOneWinner) {
  for (const std::string folder : {"a", "b", "c", "d"}) {
    Child wide = alice.start({"claim", "path", folder + "/**"});
    Child narrow = bob.start({"claim", "path", "own-" + folder, folder + "/a/*.c"});
    EXPECT_THAT((std::vector{wide.wait().exit, narrow.wait().exit}), UnorderedElementsAre(0, 4)) << folder;
  }
  const Args held = held_paths(settle());
  const auto count = [&](const char* piece) {
    return std::ranges::count_if(
        held, [&](const std::string& path) { return path.find(piece) != std::string::npos; });
  };
  EXPECT_EQ(count("/**") + count("/*.c"), 4);
  EXPECT_EQ(count("own-"), count("/*.c"));
}

TEST_F(PathsAcrossClones, AReleaseFreesThePathsForAnotherClone) {
  alice.ok({"claim", "path", "src/**"});
  EXPECT_THAT(bob.grite({"claim", "path", "src/a/*.c"}), IsRefusedFor("alice"));
  alice.ok({"release", "path", "src/**"});
  EXPECT_EQ(bob.ok({"claim", "path", "src/a/*.c"}).at("claim").at("scope"), "remote");
}

TEST_F(PathsAcrossClones, ALateHolderIsFencedByAnOverlappingClaim) {
  const std::string manual = alice.create("Manual", {"--path", "docs"});
  alice.ok({"claim", manual, "--ttl", "50ms"});
  alice.ok({"claim", "path", "src/**", "--ttl", "50ms"});
  bob.ok({"sync"});
  wait_for_expiry(bob);
  bob.ok({"claim", "path", "src/a/*.c", "docs/a.md"});

  EXPECT_THAT(alice.grite({"renew", "path", "src/**"}),
              AllOf(IsRefusedFor("bob"), Fails(Exit::conflict, "fenced")));
  EXPECT_THAT(alice.grite({"close", manual}), AllOf(IsRefusedFor("bob"), Fails(Exit::conflict, "docs/a.md")));
}

TEST_F(PathsAcrossClones, AnOfflineClaimLosesToAnOverlappingOneAtTheGate) {
  bob.ok({"claim", "path", "lib/**"});
  EXPECT_EQ(alice.ok({"claim", "path", "lib/a/*.c", "--offline"}).at("claim").at("scope"), "provisional");

  alice.ok({"sync"});

  const Checkout witness = settle();
  EXPECT_THAT(held_paths(witness), ElementsAre("lib/**"));
  EXPECT_EQ(witness.events("collision").at(0).at("data").at("contested"), "path:lib/**");
}

}  // namespace
}  // namespace grite::test
