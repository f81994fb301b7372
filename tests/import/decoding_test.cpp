#include "tests/import/reading.h"

namespace grite::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> titles_in(std::string_view bytes) {
  std::vector<std::string> titles;
  for (const Record& record : read_backlog(bytes).records) titles.push_back(record.title);
  return titles;
}

template <class Unit>
std::string bytes_of(std::basic_string_view<Unit> text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (std::size_t i = 0; i < sizeof unit; ++i) {
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof unit - 1 - i : i));
    }
  }
  return bytes;
}

TEST(Decoding, LineEndsMarksAndBlankLinesChangeNothing) {
  const std::string a = R"({"id":"a","title":"Café"})";
  const std::string b = R"({"id":"b","title":"Two"})";
  const std::string mark = "\xEF\xBB\xBF";
  for (const std::string& file :
       {a + "\n" + b, a + "\r\n" + b + "\r\n", a + "\r" + b + "\r", "\n \t\n" + a + " \n\n  " + b + "\n\n",
        mark + a + "\n" + mark + b + "\n", a + "\r\r\n" + b + "\r\n\x1A"}) {
    EXPECT_THAT(titles_in(file), ElementsAre("Café", "Two")) << file;
  }
}

TEST(Decoding, ReadsWideEncodingsWithOrWithoutAMark) {
  const std::u16string_view utf16 = u"\uFEFF{\"id\":\"a\",\"title\":\"Café 🚀\"}\r\n";
  const std::u32string_view utf32 = U"\uFEFF{\"id\":\"a\",\"title\":\"Café 🚀\"}\r\n";
  for (const bool big_endian : {false, true}) {
    for (const std::size_t start : {0, 1}) {
      EXPECT_THAT(titles_in(bytes_of(utf16.substr(start), big_endian)), ElementsAre("Café 🚀"));
      EXPECT_THAT(titles_in(bytes_of(utf32.substr(start), big_endian)), ElementsAre("Café 🚀"));
    }
  }
}

TEST(Decoding, CutOffUtf16IsRefusedByLine) {
  EXPECT_THAT(refusal_of(bytes_of(std::u16string_view(u"\uFEFF{}\n{}"), false) + "x"),
              HasSubstr("line 2: the file starts as UTF-16LE"));
}

TEST(Decoding, ReadsWindows1252BesideUtf8AndSaysSo) {
  const std::string file = "{\"id\":\"a\",\"title\":\"Café\"}\n{\"id\":\"b\",\"title\":\"Caf\xE9 \x80\"}\n";
  EXPECT_THAT(titles_in(file), ElementsAre("Café", "Café €"));
  EXPECT_THAT(read_backlog(file).report.warnings, ElementsAre(HasSubstr("Windows-1252 (1): line 2")));
}

TEST(Decoding, DamagedUtf8IsNotTakenForWindows1252) {
  EXPECT_THAT(refusal_of("{\"id\":\"a\",\"title\":\"Café \xFF\"}\n"), HasSubstr("UTF-8"));
}

TEST(Decoding, ReadsAnArrayAndIndentedObjects) {
  const std::string a = R"({"id":"a","title":"One ]}\""})";
  const std::string b = "{\n  \"id\": \"b\",\n  \"title\": \"Two\"\n}";
  EXPECT_THAT(titles_in("[" + a + "," + b + "]"), ElementsAre("One ]}\"", "Two"));
  EXPECT_THAT(titles_in("[\n" + a + ",\n" + b + "\n]\n"), ElementsAre("One ]}\"", "Two"));
  EXPECT_THAT(titles_in(b + "\n" + a), ElementsAre("Two", "One ]}\""));
  EXPECT_THAT(refusal_of("[\n" + b + ",\n{\"id\":\"c\"}]"), HasSubstr("line 6: the record has no `title`"));
  EXPECT_THAT(refusal_of("[" + a), HasSubstr("ends before its JSON array does"));
}

TEST(Decoding, MoreLinesThanTheLimitAreRefusedInAPlainFormat) {
  for (const char* start : {"ID,Title\n1,Task", "- [ ] Task", R"([{"number":1,"title":"Task"}])"}) {
    std::string file = start;
    file.append(10'000'001 - std::ranges::count(file, '\n'), '\n');
    EXPECT_THAT(refusal_of(file), HasSubstr("over the limit of 10000000 lines")) << start;
    file.pop_back();
    EXPECT_EQ(titles_in(file).size(), 1) << start;
  }
}

TEST(Decoding, ABeadsFileMayHaveAnyNumberOfLines) {
  std::string file = issue_with("", "a");
  file.append(10'000'001, '\n');
  EXPECT_EQ(titles_in(file + issue_with("", "b")).size(), 2);
  EXPECT_THAT(refusal_of(file + "y\n"), HasSubstr("line 10000003: not a JSON object"));
}

TEST(Decoding, AStrayFirstLineCostsOnlyItself) {
  for (const std::string stray : {"[warn] stale database\n", "{\n", "Exported 2 issues\n"}) {
    const FileRead read = read_backlog(stray + issue_with("", "a") + issue_with("", "b"), true);
    EXPECT_EQ(read.records.size(), 2) << stray;
    EXPECT_THAT(read.report.skipped, ElementsAre(1)) << stray;
  }
}

}  // namespace
}  // namespace grite::test
