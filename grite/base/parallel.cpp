#include "grite/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace grite {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t kShare = 32;
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t begin = next.fetch_add(kShare); begin < count; begin = next.fetch_add(kShare)) {
      for (std::size_t i = begin; i < std::min(count, begin + kShare); ++i) work(i);
    }
  };
  std::vector<std::future<void>> others;
  if (count >= 2 * kShare) {
    const std::size_t threads = std::min<std::size_t>(std::thread::hardware_concurrency(), count / kShare);
    for (std::size_t i = 1; i < threads; ++i) others.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (auto& other : others) other.get();
}

}  // namespace grite
