#include "kernels/oracle/sweep.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace grite::kernels {

std::size_t sweep(std::size_t count, unsigned threads, const std::function<bool(std::size_t)>& step) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> end = count;
  std::mutex mutex;
  std::exception_ptr thrown;
  const auto stop_at = [&](std::size_t index, std::exception_ptr exception) {
    const std::scoped_lock lock(mutex);
    if (index >= end) return;
    end = index;
    thrown = std::move(exception);
  };
  const auto drain = [&] {
    for (std::size_t i = next++; i < end; i = next++) {
      try {
        if (!step(i)) stop_at(i, nullptr);
      } catch (...) {
        stop_at(i, std::current_exception());
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < std::min<std::size_t>(threads, count); ++i) others.emplace_back(drain);
    drain();
  }
  if (thrown) std::rethrow_exception(thrown);
  return end;
}

unsigned core_count() {
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace grite::kernels
