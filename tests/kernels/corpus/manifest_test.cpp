#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "grite/base/text.h"
#include "kernels/ops/op.h"
#include "tests/kernels/corpus/corpus_fixture.h"

namespace grite::kernels {
namespace {

TEST(Manifest, ListsEachKernelOfTheFolderOnce) {
  std::vector<std::filesystem::path> listed;
  for (const CorpusEntry& entry : corpus()) listed.push_back(entry.path);
  std::vector<std::filesystem::path> present;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(test::source_file("kernels/corpus"))) {
    if (file.path().extension() == ".cu") present.push_back(file.path());
  }
  EXPECT_THAT(listed, testing::UnorderedElementsAreArray(present));
}

TEST(Manifest, NamesEachKernelsOp) {
  for (const CorpusEntry& entry : corpus()) EXPECT_EQ(entry.read().op, entry.op) << entry.file;
}

TEST(Manifest, HoldsThePublishedListInEveryDtype) {
  std::multiset<std::string> correct;
  int wrong = 0;
  for (const CorpusEntry& entry : corpus()) {
    if (!entry.published) continue;
    EXPECT_EQ(entry.read().dtypes.size(), 3U) << entry.file;
    if (entry.correct()) correct.insert(entry.op);
    if (!entry.correct()) ++wrong;
  }
  EXPECT_EQ(correct.size(), 16U);
  EXPECT_EQ(wrong, 10);
  EXPECT_THAT(correct, testing::IsSupersetOf(builtin_op_names()));
}

TEST(Manifest, CoversEveryFault) {
  for (const Fault fault :
       {Fault::mismatch, Fault::out_of_bounds, Fault::unwritten_output, Fault::input_modified, Fault::race,
        Fault::misaligned, Fault::hang, Fault::compile_error}) {
    EXPECT_GE(std::ranges::count(corpus(), name_of(fault), &CorpusEntry::verdict), 2) << name_of(fault);
  }
}

TEST(Manifest, HasThreeFurtherFormsOfEachOpThatSums) {
  std::map<std::string, int> forms;
  for (const CorpusEntry& entry : corpus()) forms[entry.op] += entry.correct() && !entry.published ? 1 : 0;
  for (const char* op : {"softmax", "layernorm", "rmsnorm", "l2norm", "matmul", "attention"})
    EXPECT_GE(forms[op], 3) << op;
}

TEST(Manifest, EachMendFitsOnePlace) {
  for (const CorpusEntry& entry : corpus()) {
    if (!entry.mend) continue;
    const std::string source = read_file(entry.path);
    EXPECT_NE(source.find(entry.mend->replace), std::string::npos) << entry.file;
    EXPECT_EQ(source.find(entry.mend->replace), source.rfind(entry.mend->replace)) << entry.file;
  }
}

TEST(Manifest, IsTheOnlyPlaceThatTellsWrongKernelsFromCorrectOnes) {
  for (const CorpusEntry& entry : corpus()) {
    if (entry.correct() && !entry.published) continue;
    EXPECT_THAT(entry.file, testing::MatchesRegex("mixed/" + entry.op + "_[a-z]\\.cu"));
    const std::string source = read_file(entry.path);
    for (const std::string_view line : split(source, '\n')) {
      if (line.find("//") == std::string_view::npos) continue;
      EXPECT_THAT(std::string(line),
                  testing::MatchesRegex("// (op|dtypes|launch|requires|scratch|zeroed): .*"));
    }
  }
}

}  // namespace
}  // namespace grite::kernels
