#pragma once

#include <cstddef>

namespace grite::kernels::cpu {

/// Memory between two stretches that fault. It lasts as long as the process.
class GuardedPages {
 public:
  explicit GuardedPages(std::size_t guard_bytes) : guard_(guard_bytes) {}

  /// Makes `bytes`, rounded up to pages, usable, and returns their start. Their content is unspecified.
  std::byte* resize(std::size_t bytes);

 private:
  std::size_t guard_;
  std::byte* start_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t usable_ = 0;
};

}  // namespace grite::kernels::cpu
