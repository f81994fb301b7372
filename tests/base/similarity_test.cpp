#include "grite/base/similarity.h"

#include <gtest/gtest.h>

#include <string>

namespace grite {
namespace {

TEST(Similarity, CasePunctuationEndingsAndFillersDoNotCount) {
  EXPECT_EQ(title_similarity("Fix the parser crash", "fix parser crashes."), 100);
  EXPECT_EQ(title_similarity("Parser: fixing a crash", "FIX CRASH IN THE PARSER!"), 100);
  EXPECT_EQ(title_similarity("Speed up readFile", "speed up readfile"), 100);
  EXPECT_EQ(title_similarity("Fix login crash on Safari", "Fix the login page crash on Safari"), 83);
}

TEST(Similarity, ANumberOrAnIdentifierTellsTitlesApart) {
  const std::string rest = " so that every long input gives one clear error message without delay";
  for (const auto& [a, b] : {std::pair("17", "18"),
                             {"v1.2", "v2.1"},
                             {"parse_args", "parse_env"},
                             {"a/io.c", "b/io.c"},
                             {"readFile", "readFiler"},
                             {"A", "B"},
                             {"C++", "C#"}}) {
    EXPECT_EQ(title_similarity("Mend " + (a + rest), "Mend " + (b + rest)), 0) << a;
  }
  EXPECT_EQ(title_similarity("", "?"), 0);
}

TEST(Similarity, GroupsAreFoundAmongManyNumberedTitles) {
  std::vector<std::string> titles = {"Fix login crash on Safari", "Add retry to uploads",
                                     "Add retry to downloads", "Fix the login page crash on Safari",
                                     "task 7"};
  for (int i = 0; i < 500; ++i) titles.push_back("Task " + std::to_string(i));
  const std::vector<std::string_view> views(titles.begin(), titles.end());
  using Groups = std::vector<std::vector<std::uint32_t>>;
  EXPECT_EQ(similar_titles(views, 80), (Groups{{0, 3}, {4, 12}}));
  EXPECT_EQ(similar_titles(views, 100), (Groups{{4, 12}}));
}

}  // namespace
}  // namespace grite
