#pragma once

#include <functional>
#include <vector>

#include "tests/support/checkout.h"

namespace grite::test {

/// Closes a task that the agent has just claimed. The agents call it at once, each from its own thread.
using Finish = std::function<void(const Checkout& agent, const Json& task)>;

/// Lets all `agents` run `claim task` and `finish` side by side, each until it hears that nothing is ready.
/// Throws if a claim gets any other refusal.
void drain(const std::vector<Checkout>& agents, const Finish& finish);

/// A beads file of tasks of one priority, whose ids are `prefix-0`, `prefix-1` and so on.
std::string plain_backlog(std::string_view prefix, int count, std::string_view status = "open");

}  // namespace grite::test
