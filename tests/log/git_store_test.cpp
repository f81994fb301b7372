#include "grite/log/git_store.h"

#include <gmock/gmock.h>

#include <atomic>
#include <random>
#include <set>
#include <thread>

#include "grite/log/commit_text.h"
#include "grite/log/maintenance.h"
#include "grite/log/object_database.h"
#include "tests/support/child.h"

namespace grite {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Commits = std::vector<CommitId>;

CommitId append(Store& store, std::string_view message) {
  const auto held = store.lock(LockName::store);
  Commits parents;
  if (const auto head = store.head()) parents.push_back(*head);
  const CommitId commit = store.write_commit(parents, message);
  store.set_head(commit);
  return commit;
}

class StoreOnDisk : public testing::Test {
 protected:
  std::string git(test::Args args) const { return test::git(store_path(dir), std::move(args)); }

  Commits walk(const CommitId& tip, const Commits& known = {}) const {
    Commits visited;
    store->walk(tip, known, [&](const CommitId& id, std::string_view) { visited.push_back(id); });
    return visited;
  }

  CommitId write_dated(const Commits& parents, std::int64_t date, const std::string& message,
                       bool foreign) const {
    std::string text = format_commit(parents, date, message);
    if (foreign) text.insert(text.find("committer ") + 10, "not ");
    return ObjectDatabase(store_path(dir) / "objects").write_commit(text);
  }

  test::Scratch scratch;
  test::Path dir = scratch / "grite";
  Environment env = Environment::of_process();
  std::unique_ptr<Store> store = open_git_store(dir);
};

TEST_F(StoreOnDisk, GitReadsWhatItWrites) {
  EXPECT_EQ(store->head(), std::nullopt);
  append(*store, "one\n");
  const CommitId tip = append(*store, "\ntwo \n\n# three");
  EXPECT_EQ(git({"log", "--format=%ct"}), "1000000001\n1000000000");
  EXPECT_THAT(fsck(dir, env), IsEmpty());
  std::string last;
  store->walk(tip, {}, [&](const CommitId&, std::string_view message) { last = message; });
  EXPECT_EQ(last, "\ntwo \n\n# three");
}

TEST_F(StoreOnDisk, ManyMayCreateAndAppendAtOnce) {
  {
    std::vector<std::jthread> writers(8);
    for (auto& writer : writers)
      writer = std::jthread([&] { append(*open_git_store(scratch / "new"), "event"); });
  }
  EXPECT_EQ(test::git(store_path(scratch / "new"), {"rev-list", "--count", "HEAD"}), "8");
}

TEST_F(StoreOnDisk, PackedRefsAndAStaleLockAreNoObstacle) {
  const CommitId first = append(*store, "one");
  git({"update-ref", "refs/fetched/gates/a7", first.hex()});
  git({"pack-refs", "--all"});
  test::write_file(store_path(dir) / "refs/heads/log.lock", std::string(100, 'x'));
  const CommitId second = append(*store, "two");
  EXPECT_EQ(store->head(), second);
  EXPECT_THAT(walk(second), ElementsAre(first, second));
  EXPECT_EQ(store->fetched(), (Tips{{"gates/a7", first}}));
}

TEST_F(StoreOnDisk, DamageIsReportedNotTakenForAnEmptyLog) {
  const CommitId commit = append(*store, "one");
  const auto damaged =
      testing::Throws<Error>(testing::Property(&Error::hint, testing::HasSubstr("grite doctor")));
  const test::Path object = store_path(dir) / "objects" / commit.hex().insert(2, "/");
  for (const char* content : {"", "garbage"}) {
    std::filesystem::remove(object);
    test::write_file(object, content);
    test::write_file(store_path(dir) / kHeadRef, content);
    EXPECT_THAT([&] { store->head(); }, damaged);
    EXPECT_THAT([&] { open_git_store(dir)->is_commit(commit); }, damaged);
    EXPECT_THAT(fsck(dir, env), testing::Not(IsEmpty()));
  }
}

TEST_F(StoreOnDisk, NotesArePrivate) {
  EXPECT_EQ(store->note("keys/a7"), "");
  store->set_note("keys/a7", "seed", Durability::synced);
  EXPECT_EQ(store->note("keys/a7"), "seed");
  for (const std::string text : {"", "filled again", "short"}) {
    store->set_note("keys/a7", text, Durability::synced);
    EXPECT_EQ(store->note("keys/a7"), text);
  }
  EXPECT_EQ(std::filesystem::status(dir / "keys/a7").permissions(), std::filesystem::perms{0600});
}

TEST_F(StoreOnDisk, RepackBesideAWriterDropsNothing) {
  const CommitId pending = store->write_commit({}, "in no ref");
  std::atomic<bool> done = false;
  std::jthread repacker([&] {
    for (int i = 0; i < 6; ++i) EXPECT_TRUE(repack(dir, env));
    done = true;
  });
  Commits written;
  do {
    written.push_back(append(*store, "event"));
    EXPECT_EQ(walk(written.back()), written);
  } while (!done);
  EXPECT_TRUE(repack(dir, env));
  EXPECT_THAT(git({"count-objects"}), testing::StartsWith("0 objects"));
  EXPECT_TRUE(open_git_store(dir)->is_commit(pending));
  EXPECT_THAT(fsck(dir, env), IsEmpty());
}

TEST_F(StoreOnDisk, WalkReadsNoMoreThanTheEdgeOfWhatIsKnown) {
  Commits line;
  for (int i = 0; i < 6; ++i) line.push_back(append(*store, "event"));
  std::filesystem::remove(store_path(dir) / "objects" / line[1].hex().insert(2, "/"));
  store = open_git_store(dir);
  EXPECT_THAT(walk(line[5], {line[3], CommitId{}}), ElementsAre(line[4], line[5]));
  EXPECT_FALSE(store->reaches(line[4], line[5]));
}

TEST_F(StoreOnDisk, FalseDateInGritesNameLosesNothing) {
  const CommitId first = append(*store, "one");
  const CommitId second = append(*store, "two");
  const CommitId forged = write_dated({second}, 1'000'000'000, "early", false);
  EXPECT_TRUE(open_git_store(dir)->reaches(forged, first));
  EXPECT_THAT(walk(forged), ElementsAre(first, second, forged));
}

TEST_F(StoreOnDisk, SearchesAreExactWhateverTheDatesOfForeignCommits) {
  const unsigned seed = testing::UnitTest::GetInstance()->random_seed();
  SCOPED_TRACE("--gtest_random_seed=" + std::to_string(seed));
  std::mt19937 random(seed);
  const std::vector<std::int64_t> dates = {-1, 0, 1'000'000'003, 1'700'000'000, 4'102'444'800, INT64_MAX};
  Commits all;
  std::map<CommitId, std::set<CommitId>> reached;
  for (int i = 0; i < 60; ++i) {
    Commits parents;
    std::ranges::sample(all, std::back_inserter(parents), 1 + random() % 3, random);
    const std::string message = std::to_string(i);
    all.push_back(random() % 3 == 0 ? write_dated(parents, dates[random() % dates.size()], message, true)
                                    : store->write_commit(parents, message));
    reached[all.back()] = {all.back()};
    for (const CommitId& parent : parents)
      reached[all.back()].insert(reached[parent].begin(), reached[parent].end());
  }
  store = open_git_store(dir);
  for (int round = 0; round < 500; ++round) {
    const CommitId a = all[random() % all.size()];
    const CommitId b = all[random() % all.size()];
    ASSERT_EQ(store->reaches(a, b), reached[a].contains(b));
    Commits tips = {a, b};
    if (reached[a].contains(b) || reached[b].contains(a)) tips = {reached[a].contains(b) ? a : b};
    ASSERT_EQ(store->independent(Commits{a, b, a}), tips);

    std::set<CommitId> seen = reached[b];
    for (const CommitId& id : walk(a, {b})) {
      ASSERT_TRUE(reached[a].contains(id) && seen.insert(id).second);
      ASSERT_TRUE(std::ranges::includes(seen, reached[id]));
    }
    ASSERT_TRUE(std::ranges::includes(seen, reached[a]));
  }
}

}  // namespace
}  // namespace grite
