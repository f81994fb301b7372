#include <set>

#include "grite/base/error.h"
#include "grite/event/names.h"
#include "tests/reliability/compatibility/shape.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

// The stores were made by `record-store`, which tells their story.

namespace grite::test {
namespace {

/// A clone whose grite folder and remote are those of the archive.
Checkout unpack_store(Sandbox& box, const Path& archive) {
  EXPECT_THAT(run({{"tar", "-xzf", archive, "--no-same-owner", "-C", box.path()}}), Exits(Exit::ok));
  Checkout clone = box.clone("ours");
  std::filesystem::rename(box / "grite", clone.grite_dir());
  return clone;
}

Json recorded_in(const Sandbox& box, const std::string& file) {
  return Json::parse(read_file(box / "recorded" / file));
}

const Path& stores_folder() {
  static const Path folder = source_file("tests/reliability/compatibility/stores");
  return folder;
}

struct Recording {
  const char* name;
  const char* archive;
  bool keeps_view;
  /// That release had neither `actor use` nor `redact`.
  bool by_first_release = false;
};

void PrintTo(const Recording& recording, std::ostream* out) {
  *out << recording.name;
}

class FormatOneStore : public testing::TestWithParam<Recording> {
 protected:
  void SetUp() override {
    if (GetParam().by_first_release) ours = ours.as("ann");
    if (!GetParam().keeps_view) {
      ASSERT_TRUE(std::filesystem::remove(ours.grite_dir() / "view.db"));
    }
  }

  std::string id_of(const std::string& title) const {
    for (const Json& task : tasks.at("tasks")) {
      if (task.at("title") == title) return task.at("id");
    }
    throw std::runtime_error("no task is called " + title);
  }

  Sandbox box;
  Checkout ours = unpack_store(box, stores_folder() / GetParam().archive);
  Json tasks = recorded_in(box, "tasks.json");
};

TEST_P(FormatOneStore, OpensWithTheRecordedDigestTasksAndEvents) {
  using testing::IsEmpty;
  EXPECT_THAT(departures(recorded_in(box, "status.json"), ours.ok({"--offline", "status"})), IsEmpty());
  EXPECT_THAT(departures(tasks, ours.ok({"--offline", "task", "list", "--state", "all"})), IsEmpty());
  EXPECT_THAT(departures(recorded_in(box, "log.json"), ours.ok({"--offline", "log"})), IsEmpty());
  EXPECT_THAT(ours.ok({"--offline", "task", "list", "--search", "naïve"}).at("tasks"), testing::SizeIs(1));
}

TEST_P(FormatOneStore, WorkGoesOnWhereItStopped) {
  const std::string held = id_of("Held by ann");
  EXPECT_THAT(ours.as("cy").grite({"renew", held}), Fails(Exit::conflict, "Lost by cy"));
  EXPECT_EQ(ours.ok({"close", held}).at("task").at("closed").at("actor_name"), "ann");
  ours.ok({"sync"});

  const Checkout fresh = box.joined_clone("fresh");
  EXPECT_EQ(fresh.task(id_of("Closed by a push in doubt")).at("state"), "closed");
  EXPECT_EQ(fresh.task(id_of("Held offline by ann")).at("claim").at("scope"), "remote");
  EXPECT_EQ(fresh.task(id_of("Released by force, offline")).at("claim"), nullptr);
  if (!GetParam().by_first_release) {
    EXPECT_THAT(fresh.human({"export", "--format", "json"}).out,
                testing::AllOf(testing::HasSubstr("[redacted]"), Not(testing::HasSubstr("to withdraw"))));
  }
  EXPECT_EQ(fresh.digest(), ours.digest());
  EXPECT_THAT(ours.grite({"doctor"}), Exits(Exit::ok));
}

INSTANTIATE_TEST_SUITE_P(Recorded, FormatOneStore,
                         testing::Values(Recording{"WithItsView", "format-1.tar.gz", true},
                                         Recording{"WithoutItsView", "format-1.tar.gz", false},
                                         Recording{"ByTheFirstRelease", "format-1-first-release.tar.gz", true,
                                                   true}),
                         testing::PrintToStringParamName());

TEST(Stores, HoldEveryKindOfEvent) {
  std::set<std::string> kinds;
  for (const auto& archive : std::filesystem::directory_iterator(stores_folder())) {
    Sandbox box;
    const Json log = unpack_store(box, archive).ok({"--offline", "log"});
    for (const Json& event : log.at("events")) kinds.insert(event.at("kind").get<std::string>());
  }
  EXPECT_EQ(kinds, std::set<std::string>(kKindNames.begin(), kKindNames.end()))
      << "add the new kind to record-store, and record a store under a new name";
}

}  // namespace
}  // namespace grite::test
