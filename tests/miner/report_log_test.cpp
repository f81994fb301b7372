#include <algorithm>

#include "grite/base/error.h"
#include "tests/miner/report_story.h"

namespace grite::test {
namespace {

using testing::HasSubstr;

class MineLog : public ReportStory {
 protected:
  std::string exported(const std::string& format) const {
    return repo.human({"export", "--format", format}).out;
  }
  /// Outside any repository.
  Reply mined(const std::string& bytes) const {
    return Checkout(box.path()).grite({"mine", "--log", "-"}, bytes);
  }
};

/// Of a text with no character beyond U+07FF.
std::string as_utf16(std::string_view text) {
  std::string wide = "\xFF\xFE";
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned point = static_cast<unsigned char>(text[i]);
    if (point >= 0x80) point = (point & 0x1FU) << 6U | (text[++i] & 0x3F);
    wide += {static_cast<char>(point), static_cast<char>(point >> 8U)};
  }
  return wide;
}

std::string line_at(const std::string& text, std::size_t offset) {
  return std::to_string(std::ranges::count(text.substr(0, offset), '\n') + 1);
}

TEST_F(MineLog, EveryFormOfAnExportGivesWhatTheRepositoryDoes) {
  const Json expected = repo.ok({"mine"});
  ASSERT_GE(expected.at("findings").size(), 2);
  const std::string lines = exported("jsonl");
  const auto sorted = nlohmann::json::parse(exported("json"));
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : lines) windows += c == '\n' ? "\r\n" : std::string(1, c);

  for (const std::string& form :
       {lines, exported("json"), repo.grite({"export"}).out, sorted.dump(2), sorted.at("events").dump(),
        lines + lines, windows, as_utf16(lines), lines.substr(0, lines.size() - 1)}) {
    EXPECT_EQ(mined(form).data, expected) << form.substr(0, 40);
  }
  repo.ok({"export", "--format", "jsonl", "--out", box / "events.jsonl"});
  EXPECT_EQ(Checkout(box.path()).ok({"mine", "--log", "events.jsonl"}), expected);
}

TEST_F(MineLog, AForgedLineIsReportedAndLeftOut) {
  const std::string honest = exported("jsonl");
  const int events = mined(honest).data.at("metrics").at("events");
  // The name beside the signed line, the name within it, and the member itself.
  for (const std::size_t at :
       {honest.rfind(R"("cy")") + 1, honest.rfind(R"(\"cy\")") + 2, honest.rfind("signed")}) {
    std::string forged = honest;
    forged.at(at) = 'x';
    const Json data = mined(forged).data;
    ASSERT_EQ(data.at("rejected").size(), 1);
    EXPECT_EQ(data.at("rejected")[0].at("line").dump(), line_at(honest, at));
    EXPECT_THAT(data.at("warnings").dump(), HasSubstr("line " + line_at(honest, at)));
    EXPECT_EQ(data.at("metrics").at("events"), events - 1);
  }
}

TEST_F(MineLog, ATruncatedFileNamesItsLine) {
  const std::string lines = exported("jsonl");
  const std::size_t third = lines.find('\n', lines.find('\n') + 1) + 1;
  for (const std::size_t kept : {1, 12, 40, 400}) {
    EXPECT_THAT(mined(lines.substr(0, third + kept)), Fails(Exit::bad_input, "line 3:"));
    EXPECT_THAT(mined(lines.substr(0, third + kept) + "\n" + lines), Fails(Exit::bad_input, "line 3:"));
  }
  const std::string whole = exported("json");
  EXPECT_THAT(mined(whole.substr(0, whole.size() - 3)),
              Fails(Exit::bad_input, "line 1: the file is truncated"));
}

TEST_F(MineLog, WhatIsNoExportIsRefusedWithTheCommandThatMakesOne) {
  for (const std::string& other : {repo.human({"log", "--format", "jsonl"}).out, exported("beads"),
                                   repo.grite({"task", "list"}).out, std::string("a,b\n1,2\n")}) {
    EXPECT_THAT(mined(other), Fails(Exit::bad_input, "grite export --format jsonl")) << other;
  }
}

}  // namespace
}  // namespace grite::test
