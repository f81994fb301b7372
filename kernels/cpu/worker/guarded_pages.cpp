#include "kernels/cpu/worker/guarded_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

namespace grite::kernels::cpu {

std::byte* GuardedPages::resize(std::size_t bytes) {
  const auto page = static_cast<std::size_t>(::getpagesize());
  bytes = (bytes + page - 1) / page * page;
  if (start_ == nullptr || bytes > capacity_) {
    if (start_ != nullptr) ::munmap(start_ - guard_, capacity_ + 2 * guard_);
    capacity_ = std::max(bytes, guard_);
    void* whole = ::mmap(nullptr, capacity_ + 2 * guard_, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (whole == MAP_FAILED) throw std::bad_alloc();
    start_ = static_cast<std::byte*>(whole) + guard_;
    usable_ = 0;
  }
  if (bytes < usable_) ::mprotect(start_ + bytes, usable_ - bytes, PROT_NONE);
  if (bytes > usable_ && ::mprotect(start_, bytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  usable_ = bytes;
  return start_;
}

}  // namespace grite::kernels::cpu
