#pragma once

#include <cstddef>
#include <functional>

namespace grite {

/// Calls `work(i)` for each i below `count`, on all cores when there is enough to share.
/// Returns when all calls have; rethrows the first exception.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace grite
