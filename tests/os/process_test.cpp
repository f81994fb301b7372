#include "grite/os/process.h"

#include <gtest/gtest.h>

#include <csignal>

#include "grite/os/file.h"
#include "grite/os/file_lock.h"
#include "tests/support/child.h"

namespace grite {
namespace {

using namespace std::chrono_literals;

class Process : public testing::Test {
 protected:
  ProcessSpec shell(const std::string& script) const {
    return {.argv = {"sh", "-c", script}, .dir = scratch.path(), .env = Environment({"PATH=/usr/bin:/bin"})};
  }

  test::Scratch scratch;
};

TEST_F(Process, GetsOnlyTheGivenDirectoryVariablesAndInput) {
  ProcessSpec spec = shell("pwd; echo \"$WORD-$HOME\" >&2; wc -c; exit 3");
  spec.env.set("WORD", "hello");
  spec.input.assign(1'000'000, 'x');
  const ProcessResult result = run_process(spec);
  EXPECT_EQ(result.out, scratch.path().string() + "\n1000000\n");
  EXPECT_EQ(result.err, "hello-\n");
  EXPECT_EQ(result.status, 3);
}

TEST_F(Process, IsFoundInTheGivenPath) {
  test::write_script(scratch / "bin/sh", "echo wrapped");
  ProcessSpec spec = shell("echo real");
  spec.env.set("PATH", "bin");
  EXPECT_EQ(run_process(spec).out, "wrapped\n");
}

TEST_F(Process, ThatCannotStartIsAnError) {
  ProcessSpec spec = shell("true");
  spec.argv = {"no-such-program"};
  EXPECT_THROW(run_process(spec), Error);
}

TEST_F(Process, KeepsTheEndOfLongMergedOutput) {
  ProcessSpec spec = shell("seq 100000; echo end >&2");
  spec.merge_streams = true;
  spec.output_limit = 11;
  const ProcessResult result = run_process(spec);
  EXPECT_EQ(result.out, "100000\nend\n");
  EXPECT_TRUE(result.truncated);
}

TEST_F(Process, TimeOutKillsItsDescendantsToo) {
  ProcessSpec spec = shell("trap '' TERM; flock held sleep 600 & wait");
  spec.idle_timeout = 200ms;
  EXPECT_TRUE(run_process(spec).timed_out);
  test::wait_until("the descendant's end",
                   [&] { return FileLock::try_acquire(scratch / "held").has_value(); });
}

TEST_F(Process, OutputDoesNotPutOffTheTimeOut) {
  ProcessSpec spec = shell("yes");
  spec.timeout = 50ms;
  spec.output_limit = 100;
  EXPECT_TRUE(run_process(spec).timed_out);
}

TEST_F(Process, DescendantThatKeepsThePipesIsNotWaitedFor) {
  const ProcessResult result = run_process(shell("sleep 600 & echo $!"));
  ASSERT_TRUE(result.ok());
  EXPECT_EQ(::kill(std::stoi(result.out), SIGKILL), 0);
}

TEST_F(Process, DoesNotInheritIgnoredSignals) {
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  EXPECT_EQ(run_process(shell("kill -PIPE $$")).status, 128 + SIGPIPE);
  std::signal(SIGPIPE, before);
}

}  // namespace
}  // namespace grite
