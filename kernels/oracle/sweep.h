#pragma once

#include <cstddef>
#include <functional>

namespace grite::kernels {

/// Calls `step(0)`, `step(1)` and so on, up to `threads` at once, until one returns false or throws. The
/// result is as if they ran in turn: the lowest index that returned false, or `count`; or what that step
/// threw.
std::size_t sweep(std::size_t count, unsigned threads, const std::function<bool(std::size_t)>& step);

/// How many threads can run at once.
unsigned core_count();

}  // namespace grite::kernels
