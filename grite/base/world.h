#pragma once

#include <cstdint>
#include <span>

#include "grite/base/time.h"

namespace grite {

/// Time and chance, passed in so that a test can own them. Any thread may call.
class World {
 public:
  virtual ~World() = default;

  virtual Timestamp now() = 0;
  virtual void sleep(Duration duration) = 0;
  /// Good enough for keys.
  virtual void random(std::span<std::uint8_t> bytes) = 0;

  template <class AnyId>
  AnyId random_id() {
    AnyId id;
    random(id.bytes);
    return id;
  }

  /// A number in [0, bound).
  std::uint64_t random_below(std::uint64_t bound) {
    std::uint64_t value = 0;
    random({reinterpret_cast<std::uint8_t*>(&value), sizeof value});
    return value % bound;
  }
};

}  // namespace grite
