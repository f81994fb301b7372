#pragma once

#include <gtest/gtest.h>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {

/// A repository in which bob tried to close ann's finished task, and cy was refused bob's task three times.
class ReportStory : public testing::Test {
 protected:
  static constexpr const char* kHostileTitle =
      "=cmd|' /C calc'!A0 \"é\" </script><script>document.title='ran'</script>\x1b[31m\x1b]0;x\x07;@SUM(1)";

  ReportStory() {
    repo.as("ann").ok({"claim", raced});
    repo.as("ann").ok({"close", raced});
    repo.as("bob").grite({"close", raced});
    repo.as("bob").ok({"claim", held});
    for (int i = 0; i < 3; ++i) repo.as("cy").grite({"claim", held});
  }

  Sandbox box;
  const Checkout repo = box.repository().with("GRITE_NO_DAEMON", "1");
  const std::string raced = repo.as("ann").create(kHostileTitle);
  const std::string held = repo.as("ann").create("Tune the café cache");
};

}  // namespace grite::test
