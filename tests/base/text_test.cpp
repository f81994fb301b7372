#include "grite/base/text.h"

#include <gmock/gmock.h>

namespace grite {
namespace {

TEST(Text, WellFormedUtf8IsKept) {
  for (const char* text : {"", "plain", "é€😀", "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf"}) {
    EXPECT_TRUE(is_utf8(text)) << text;
    EXPECT_EQ(to_utf8(text), text);
  }
}

TEST(Text, OverlongSurrogateAndCutSequencesAreNotUtf8) {
  for (const char* text :
       {"\x80", "\xc0\xaf", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"}) {
    EXPECT_FALSE(is_utf8(text));
    EXPECT_TRUE(is_utf8(to_utf8(text)));
  }
  EXPECT_EQ(to_utf8("x\xe2\x82y"), "x\uFFFD\uFFFDy");
}

TEST(Text, TrimAndSplitDropWhatIsEmpty) {
  EXPECT_EQ(trim(" \t a b\r\n"), "a b");
  EXPECT_EQ(trim(" \n"), "");
  EXPECT_THAT(split(",a,,b c,", ','), testing::ElementsAre("a", "b c"));
}

}  // namespace
}  // namespace grite
