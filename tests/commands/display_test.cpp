#include "grite/commands/display.h"

#include <gtest/gtest.h>

#include "grite/commands/page.h"

namespace grite {
namespace {

std::string page_text(const Page::Options& options, const std::function<void(Page&)>& render) {
  std::string text;
  Output output([&](std::string_view part) { text += part; });
  Page page(output, options);
  render(page);
  page.end_table();
  output.flush();
  return text;
}

TEST(Display, DropsEscapeSequencesWhole) {
  EXPECT_EQ(printable("a\x1b[31;1mred\x1b[0m"), "ared");
  EXPECT_EQ(printable("a\x1b]0;title\az"), "az");
  EXPECT_EQ(printable("a\x1b]8;;http://x\x1b\\link"), "alink");
  EXPECT_EQ(printable("a\x1b(Bz\x1b"), "az");
}

TEST(Display, AnUnendedSequenceHidesNoText) {
  EXPECT_EQ(printable("a\x1b]rest"), "arest");
}

TEST(Display, DropsControlsAndKeepsOneLine) {
  EXPECT_EQ(printable("a\b\x7f\xc2\x9b|\xe2\x80\xae|\xe2\x80\xac|\xe2\x81\xa6|\xe2\x81\xa9z"), "a||||z");
  EXPECT_EQ(printable("a\nb\tc\rd\xe2\x80\xa8z"), "a b c d z");
  EXPECT_EQ(printable("a\x9bz"), "a\uFFFDz");
  EXPECT_EQ(printable("naïve 日本語 🙂"), "naïve 日本語 🙂");
}

TEST(Display, MeasuresColumnsNotBytes) {
  EXPECT_EQ(display_width("日本語"), 6U);
  EXPECT_EQ(display_width("e\u0301"), 1U);
  EXPECT_EQ(fit("日本語", 5), "日本");
}

TEST(Page, AlignsByWidthAndSkipsEmptyColumns) {
  const std::string text = page_text({}, [](Page& page) {
    page.row({Text{{"日本"}}, Text{}, Text{{"x"}}});
    page.row({Text{{"a"}}, Text{}, Text{{"y"}}});
  });
  EXPECT_EQ(text, "日本  x\na     y\n");
}

TEST(Page, CutsTheLastColumnOnlyForATerminal) {
  const auto render = [](Page& page) { page.row({Text{{"id"}}, Text{{std::string(60, 'x')}}}); };
  EXPECT_EQ(page_text({.width = 40}, render), "id  " + std::string(35, 'x') + "…\n");
  EXPECT_EQ(page_text({}, render), "id  " + std::string(60, 'x') + "\n");
}

TEST(Page, WritesALongTableInPartsAndLosesNoRow) {
  const std::string text = page_text({}, [](Page& page) {
    for (int i = 0; i < 5000; ++i) page.row({Text{{"ab"}}, Text{{"c"}}});
  });
  EXPECT_EQ(text.size(), 5000 * std::string("ab  c\n").size());
}

TEST(Page, ColoursOnlyWhenAsked) {
  const auto render = [](Page& page) { page.line({{"ok\x1b[2J", Style::good}}); };
  EXPECT_EQ(page_text({.colour = true}, render), "\x1b[32mok\x1b[0m\n");
  EXPECT_EQ(page_text({}, render), "ok\n");
}

}  // namespace
}  // namespace grite
