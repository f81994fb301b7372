#include "kernels/backend/cache.h"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "grite/base/error.h"
#include "tests/support/scratch.h"

namespace grite::kernels {
namespace {

class Cache : public testing::Test {
 protected:
  test::Path get(const std::string& name, std::uintmax_t most_bytes = kCacheBytes) {
    const auto build = [&](const test::Path& output) {
      ++builds;
      test::write_file(output, "0123456789");
    };
    return cached_file(host, name, build, most_bytes);
  }

  test::Scratch scratch;
  Host host{Environment::of_process(), scratch.path()};
  std::atomic<int> builds = 0;
};

TEST(ContentHash, DependsOnWhereThePartsAreCut) {
  EXPECT_EQ(content_hash({"ab", "c"}), content_hash({"ab", "c"}));
  EXPECT_NE(content_hash({"ab", "c"}), content_hash({"a", "bc"}));
}

TEST_F(Cache, ManyCallersBuildOnce) {
  {
    std::array<std::jthread, 8> threads;
    for (auto& thread : threads)
      thread = std::jthread([&] { EXPECT_EQ(test::read_file(get("a")), "0123456789"); });
  }
  EXPECT_EQ(builds, 1);
}

TEST_F(Cache, AFailedBuildLeavesNothing) {
  const auto fail = [](const test::Path& output) {
    test::write_file(output, "half");
    throw CompileError("no");
  };
  EXPECT_THROW(cached_file(host, "a", fail), CompileError);
  EXPECT_TRUE(std::filesystem::is_empty(scratch / "built"));
}

TEST_F(Cache, TheLongestUnusedGoFirstButNeverTheRecent) {
  const auto aged = [&](const std::string& name, int hours) {
    test::Path path = get(name);
    last_write_time(path, last_write_time(path) - std::chrono::hours{hours});
    return path;
  };
  const test::Path used = aged("used", 3);
  const test::Path older = aged("older", 2);
  const test::Path old = aged("old", 1);
  get("used");
  get("new", 30);
  EXPECT_FALSE(exists(older));
  EXPECT_TRUE(exists(old));
  get("newer", 0);
  EXPECT_FALSE(exists(old));
  EXPECT_TRUE(exists(used));
}

TEST_F(Cache, ACompilerSeesNoSecretAndIsKnownByItsVersion) {
  host.env.set("API_TOKEN", "secret");
  host.env.set("GRITE_CXX", (scratch / "cc").native());
  EXPECT_THROW(HostCompiler{host}, Error);
  test::write_script(scratch / "cc", "echo \"cc 1$API_TOKEN\"");
  const HostCompiler first(host);
  EXPECT_EQ(first.version(), "cc 1");
  test::write_script(scratch / "cc", "echo cc 2");
  EXPECT_NE(HostCompiler(host).identity(), first.identity());
}

}  // namespace
}  // namespace grite::kernels
