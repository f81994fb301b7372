#include <set>

#include "grite/daemon/background_sync.h"
#include "grite/os/system_world.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using std::chrono::minutes;
using std::chrono::seconds;

TEST(Background, RetriesBackOffWithJitterUpToACap) {
  SystemWorld world;
  for (const auto& [failures, usual] : {std::pair{1, 30'000}, {2, 60'000}, {5, 480'000}, {9999, 600'000}}) {
    std::set<Duration::rep> delays;
    for (int i = 0; i < 50; ++i) delays.insert(retry_delay(seconds{15}, failures, world).count());
    EXPECT_GT(delays.size(), 1);
    EXPECT_GE(*delays.begin(), usual * 3 / 4);
    EXPECT_LE(*delays.rbegin(), usual * 5 / 4);
  }
}

TEST(Background, TheWarningNeedsBothAFailureAndALongWait) {
  Sandbox box;
  const Checkout checkout = box.joined_clone("a");
  checkout.create("Unsent");
  SystemWorld world;
  Clone clone(checkout.grite_dir(), world);
  const auto warning_after = [&](Duration wait) {
    return stalled_sync_warning(clone.store(), clone.engine(), world.now() + wait).value_or("");
  };
  EXPECT_EQ(warning_after(minutes{11}), "");

  SyncRecord{.error = "no route to host"}.save(clone.store());

  EXPECT_EQ(warning_after(minutes{5}), "");
  EXPECT_THAT(warning_after(minutes{11}), testing::HasSubstr("no route to host"));
  checkout.ok({"sync"});
  EXPECT_EQ(SyncRecord::load(clone.store()).error, "");
}

TEST(Background, AFullLogLosesItsOlderHalf) {
  Sandbox box;
  const Checkout repo = box.repository();
  const Path log = repo.grite_dir() / "daemon.log";
  std::string lines;
  while (lines.size() < 300'000) lines += "an old line\n";
  write_file(log, lines + "the newest line\n");

  repo.ok({"daemon", "start"});

  EXPECT_LT(std::filesystem::file_size(log), 140'000);
  EXPECT_TRUE(read_file(log).starts_with("an old line\n"));
  EXPECT_NE(read_file(log).find("the newest line\n"), std::string::npos);
}

}  // namespace
}  // namespace grite::test
