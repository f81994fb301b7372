#include "kernels/format/python_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "grite/base/error.h"
#include "tests/support/checkout.h"

namespace grite::kernels {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

KernelFile parse_python(std::string_view text) {
  return parse_kernel_file(text, "k.py", "/nowhere/k.py", {});
}

TEST(PythonFile, HeaderLinesInStringsAreText) {
  const KernelFile kernel = parse_python(R"(quotes = "'''"  # """
# op: relu  # the plain one
"""
# op: gelu
\""" # dtypes: bf16
"""
# dtypes: f16, f32
# Requires: a GPU
TILE: int = 48  # columns
SCALE = 0.5
)");
  EXPECT_EQ(kernel.op, "relu");
  EXPECT_EQ(kernel.op_line, 2);
  EXPECT_THAT(kernel.dtypes, ElementsAre(Element::f16, Element::f32));
  EXPECT_THAT(kernel.constants, ElementsAre(testing::Pair("TILE", 48)));
}

TEST(PythonFile, AWrongHeaderLineIsRefusedWithItsPlace) {
  EXPECT_THAT([] { parse_python("\n# dtype: f16\n"); }, ThrowsMessage<Error>(HasSubstr("k.py:2: `dtype:`")));
  EXPECT_THAT([] { parse_python("# dtypes: f8\n"); }, ThrowsMessage<Error>(HasSubstr("k.py:1: `f8`")));
}

TEST(PythonFile, TheHeaderComesBeforeTheMetaFile) {
  const test::Scratch folder;
  test::write_file(folder / "k/kernel.py", "\xEF\xBB\xBF# dtypes: bf16\r\n");
  test::write_file(folder / "k/meta.json",
                   "\xEF\xBB\xBF"
                   R"({"op_schema": {"name": "flash_attention"}, "requires_gpu": true,
                   "dtypes": ["float32"], "tolerances": {"float32": 0.5}})");
  const KernelFile kernel = read_kernel_file("k", folder.path(), {});
  EXPECT_EQ(kernel.name, "k/kernel.py");
  EXPECT_EQ(kernel.op, "attention");
  EXPECT_THAT(kernel.dtypes, ElementsAre(Element::bf16));
  const PythonKernel python = kernel.python.value_or(PythonKernel());
  EXPECT_TRUE(python.needs_gpu);
  EXPECT_THAT(python.tolerances, ElementsAre(testing::Pair(Element::f32, 0.5)));

  for (const char* meta : {"{", "[]", R"({"dtypes": ["int8"]})", R"({"input_names": 3})"}) {
    test::write_file(folder / "k/meta.json", meta);
    EXPECT_THAT([&] { read_kernel_file("k", folder.path(), {}); },
                ThrowsMessage<Error>(HasSubstr("k/meta.json: ")));
  }
}

}  // namespace
}  // namespace grite::kernels
