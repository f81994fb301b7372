#pragma once

#include <functional>
#include <optional>

#include "kernels/oracle/harness.h"
#include "kernels/oracle/verify.h"

namespace grite::kernels {

/// How a case fails, if it does.
using Attempt = std::function<std::optional<Failure>(const Case&)>;

/// The failure of the smallest and plainest case found that has the same fault as `test`, whose failure is
/// `failure`. A pattern needs room, so it may come from a larger case, and then says which. It takes a few
/// seconds at most, and never waits for a second deadline.
Failure shrink(const Harness& harness, const Case& test, const Failure& failure, const Attempt& attempt);

}  // namespace grite::kernels
