#pragma once

#include <cstdint>

#include "grite/os/fd.h"
#include "kernels/backend/backend.h"

namespace grite::kernels::gpu {

/// A turn on the card, among all threads and processes that share a cache. Cases run side by side; timing has
/// the card alone, and is not overtaken by cases that come later. It ends with this object or its process.
class CardLock {
 public:
  enum class Use : std::uint8_t { shared, alone };

  /// Waits for it. Throws Error (environment).
  CardLock(const Host& host, Use use);
  CardLock(const CardLock&) = delete;
  CardLock& operator=(const CardLock&) = delete;
  ~CardLock();

 private:
  Fd file_;
};

}  // namespace grite::kernels::gpu
