#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/support/environment.h"

namespace {

/// Otherwise each commit and each push starts one more git, which finds nothing to do. The benchmarks keep
/// git's defaults.
void turn_off_auto_gc() {
  using namespace grite::test;
  const Path config = Path(std::getenv("HOME")) / ".gitconfig";
  write_file(config, read_file(config) + "[maintenance]\n  auto = false\n[receive]\n  autoGc = false\n");
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  grite::test::isolate_environment();
  turn_off_auto_gc();
  return RUN_ALL_TESTS();
}
