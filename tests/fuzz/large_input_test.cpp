// Faults that take more bytes than a fuzzer tries.

#include <gmock/gmock.h>

#include "kernels/format/kernel_file.h"
#include "tests/import/reading.h"
#include "tests/support/scratch.h"
#include "tests/support/text.h"

namespace grite::test {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Reads `text` as the file `name`, with one more file beside it.
kernels::KernelFile kernel_beside(const std::string& name, const std::string& text,
                                  const Path& other = "empty.h", const std::string& other_text = "") {
  const Scratch folder;
  write_file(folder / name, text);
  write_file(folder / other, other_text);
  return kernels::read_kernel_file(name, folder.path(), {});
}

TEST(LargeInput, MacrosThatMultiplyALongWordAreRefused) {
  const std::string macros =
      "#define WORD " + std::string(100'000, 'x') + "\n#define ROW " + repeated("WORD ", 300) + "\n";
  EXPECT_THAT([&] { kernel_beside("k.cu", "// launch: k<<<ROW, 1>>>()\n" + macros); },
              ThrowsMessage<Error>(HasSubstr("the expression is too long")));
  EXPECT_THAT(
      [&] { kernel_beside("k.cu", "// source: real.cu\n", "real.cu", macros + repeated("ROW ", 300)); },
      ThrowsMessage<Error>(HasSubstr("its macros expand to too much")));
}

TEST(LargeInput, AStringThatDoublesWithEachMacroIsRefused) {
  const std::string code =
      "#define S(x) #x\n#define T(x) S(x)\n" + repeated("T(", 40) + "a" + repeated(")", 40);
  EXPECT_THAT([&] { kernel_beside("k.cu", "// source: real.cu\n", "real.cu", code); },
              ThrowsMessage<Error>(HasSubstr("its macros expand to too much")));
}

TEST(LargeInput, AScratchBufferOfEndlessDimensionsIsRefused) {
  EXPECT_THAT([] { kernel_beside("k.cu", "// scratch: float a" + repeated("[1]", 1000)); },
              ThrowsMessage<Error>(HasSubstr("k.cu:1: over 256 sizes")));
}

TEST(LargeInput, ADeeplyNestedMetaJsonIsRead) {
  const std::string deep = repeated("[", 200'000) + repeated("]", 200'000);
  const std::string meta = R"({"op_schema":{"name":"relu","x":)" + deep + R"(},"tolerances":)" + deep + "}";
  EXPECT_EQ(kernel_beside("kernel.py", "", "meta.json", meta).op, "relu");
}

TEST(LargeInput, OnlyTheSymbolsOfARustExportMayBeALongListOfObjects) {
  const std::string objects = "[" + repeated(R"({"name":"f"},)", 5000) + "{}]";
  const std::string start = R"({"meta":{"schema_version":1},)";
  EXPECT_THAT(refusal_of(start + R"("events":[],"x":)" + objects + "}"),
              HasSubstr("over 1000 values beside it"));

  const std::string id = '"' + std::string(32, '1') + '"';
  const std::string context = R"({"event_id":")" + std::string(64, '1') + R"(","issue_id":)" + id +
                              R"(,"actor":)" + id +
                              R"(,"ts_unix_ms":1,"kind":{"ContextUpdated":{"symbols":)" + objects + "}}}";
  EXPECT_THAT(read_backlog(start + R"("events":[)" + context + "]}").report.warnings,
              ::testing::ElementsAre(HasSubstr("context events, which are not imported")));
}

}  // namespace
}  // namespace grite::test
