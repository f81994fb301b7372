#pragma once

#include "grite/base/error.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {

/// `holder` wins the task through the remote, `rival` is refused, and `holder` closes it. Then both agree.
inline void expect_one_holder(const Checkout& holder, const Checkout& rival, const std::string& task) {
  EXPECT_EQ(holder.ok({"claim", task}).at("claim").at("scope"), "remote");
  EXPECT_THAT(rival.grite({"claim", task}), Exits(Exit::conflict));
  holder.ok({"close", task});
  rival.ok({"sync"});
  holder.ok({"sync"});
  EXPECT_EQ(rival.task(task).at("state"), "closed");
  EXPECT_EQ(holder.digest(), rival.digest());
}

}  // namespace grite::test
