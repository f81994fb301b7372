#include <gmock/gmock.h>

#include "tests/support/environment.h"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  grite::test::isolate_environment();
  return RUN_ALL_TESTS();
}
