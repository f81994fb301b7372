#include <regex>
#include <sstream>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

const Args kObject = {R"(fsync\(.*/objects/tmp_object)",
                      R"((link|rename)\w*\(.*/objects/[0-9a-f]{2}/[0-9a-f]{38})",
                      R"(fsync\(.*/objects/[0-9a-f]{2}>)"};
const Args kHead = {R"(fdatasync\(.*/refs/heads/log\.lock>)", R"(rename\w*\(.*/refs/heads/log\.lock)",
                    R"(fsync\(.*/refs/heads>)"};
const Args kPending = {R"(fdatasync\(.*/grite/pending)"};
const Args kPush = {R"(execve\(.*"push")"};
const Args kReply = {R"(write\(1<.*\\"ok\\")"};

class WriteOrder : public testing::Test {
 protected:
  void SetUp() override {
    if (run({.argv = {"sh", "-c", "strace -o /dev/null true"}}).exit != 0)
      GTEST_SKIP() << "strace cannot run here";
  }

  /// The first match of each pattern after that of the one before must exist, and the reply must be last.
  void expect_calls(const Args& line, const std::vector<Args>& steps) {
    Args argv = {"strace",
                 "-fy",
                 "-s200",
                 "-o",
                 box / "trace",
                 "-e",
                 "trace=/^(fsync|fdatasync|rename.*|link.*|write|execve)$",
                 grite_program(),
                 "--json"};
    argv.insert(argv.end(), line.begin(), line.end());
    const Env env = {{"GRITE_NO_DAEMON", "1"}, {"GRITE_ACTOR", "alice"}, {"ASAN_OPTIONS", "detect_leaks=0"}};
    ASSERT_THAT(run({.argv = argv, .directory = alice.path(), .env = env}), Exits(0));
    std::istringstream trace(read_file(box / "trace"));
    for (const Args& step : steps) {
      for (const std::string& pattern : step) {
        const std::regex wanted(pattern);
        std::string call;
        while (std::getline(trace, call) && !std::regex_search(call, wanted)) {
        }
        ASSERT_TRUE(trace) << "no " << pattern << " in its place:\n" << trace.str();
      }
    }
  }

  Sandbox box;
  Checkout alice = box.joined_clone("alice");
};

TEST_F(WriteOrder, ObjectThenHeadAreSyncedBeforeTheReply) {
  expect_calls({"task", "create", "--title", "Fix the parser"}, {kObject, kHead, kReply});
}

TEST_F(WriteOrder, ClaimIsPendingOnDiskBeforeItsPushAndInTheLogBeforeTheReply) {
  expect_calls({"claim", alice.create("Fix the parser")},
               {kObject, kPending, kPush, kHead, kPending, kReply});
}

}  // namespace
}  // namespace grite::test
