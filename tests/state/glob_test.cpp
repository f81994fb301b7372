#include "grite/state/glob.h"

#include <fnmatch.h>
#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace grite {
namespace {

bool globs_overlap(const std::string& a, const std::string& b) {
  EXPECT_EQ(overlap({a}, {b}), overlap({b}, {a})) << a << ' ' << b;
  return overlap({a}, {b});
}

TEST(Glob, OverlapsWhereOnePathCouldMatchBoth) {
  EXPECT_TRUE(globs_overlap("src/**", "src/a/*.c"));
  EXPECT_TRUE(globs_overlap("src", "src/a/b.c"));
  EXPECT_TRUE(globs_overlap("src/*", "src/a/b.c"));
  EXPECT_TRUE(globs_overlap("src/a*", "src/*b"));
  EXPECT_TRUE(globs_overlap("**/test/*.c", "src/**/a.*"));
  EXPECT_TRUE(globs_overlap(".", "anything"));
  EXPECT_TRUE(globs_overlap("caf?", "café"));
  EXPECT_TRUE(globs_overlap("[!a-c]*", "[c-d]x"));
}

TEST(Glob, LeavesApartWhatNoPathCouldShare) {
  EXPECT_FALSE(globs_overlap("src", "src2"));
  EXPECT_FALSE(globs_overlap("src/*.c", "src/*.h"));
  EXPECT_FALSE(globs_overlap("src/**/*.c", "src/**/*.h"));
  EXPECT_FALSE(globs_overlap("src/*.c", "src/a/b.c"));
  EXPECT_FALSE(globs_overlap("[!a-c]*", "[a-c]x"));
  EXPECT_FALSE(globs_overlap("a\\*", "ab"));
}

TEST(Glob, NothingIsBelowAFile) {
  EXPECT_TRUE(overlap({"**/*.md"}, {"src/main.c"}));
  EXPECT_FALSE(overlap({"**/*.md"}, {"src/main.c", true}));
  EXPECT_TRUE(overlap({"app/[id]"}, {"app/[id]/page.tsx", true}));
}

TEST(Glob, AgreesWithFnmatchOverAllShortNames) {
  std::vector<std::string> names = {""};
  for (std::size_t i = 0; names[i].size() < 6; ++i) {
    for (const char c : {'a', 'b', 'c'}) names.push_back(names[i] + c);
  }
  const std::vector<std::string> pieces = {"a", "b", "*", "?", "[ab]", "[!a]"};
  std::mt19937 random(1);
  const auto pattern = [&] {
    std::string text;
    for (auto count = 1 + random() % 3; count > 0; --count) text += pieces[random() % pieces.size()];
    return text;
  };
  for (int round = 0; round < 400; ++round) {
    const std::string a = pattern();
    const std::string b = pattern();
    const bool shared = std::any_of(names.begin() + 1, names.end(), [&](const std::string& name) {
      return fnmatch(a.c_str(), name.c_str(), 0) == 0 && fnmatch(b.c_str(), name.c_str(), 0) == 0;
    });
    EXPECT_EQ(globs_overlap(a == "**" ? "*/e?d" : a + "/e?d", b == "**" ? "*/e?d" : b + "/e?d"), shared)
        << a << ' ' << b;
  }
}

}  // namespace
}  // namespace grite
