#include <gtest/gtest.h>

#include "tests/fuzz/targets.h"
#include "tests/support/environment.h"
#include "tests/support/scratch.h"

namespace grite::fuzz {
namespace {

/// Gives `target` its seeds, and each input on which it once failed.
void replay(const std::string& folder, void (*target)(std::string_view)) {
  int count = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(test::source_file("tests/fuzz/inputs/" + folder))) {
    EXPECT_NO_THROW(target(test::read_file(file.path()))) << file.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(KeptInputs, BreakNoPromiseOfEvents) {
  replay("events", events);
}

TEST(KeptInputs, BreakNoPromiseOfFrames) {
  replay("frames", frames);
}

TEST(KeptInputs, BreakNoPromiseOfImports) {
  replay("imports", imports);
}

TEST(KeptInputs, BreakNoPromiseOfGlobs) {
  replay("globs", globs);
}

TEST(KeptInputs, BreakNoPromiseOfKernelHeaders) {
  replay("kernel_headers", kernel_headers);
}

}  // namespace
}  // namespace grite::fuzz
