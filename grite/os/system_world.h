#pragma once

#include "grite/base/world.h"

namespace grite {

/// The real clock and the kernel's random bytes.
class SystemWorld final : public World {
 public:
  Timestamp now() override;
  void sleep(Duration duration) override;
  void random(std::span<std::uint8_t> bytes) override;
};

}  // namespace grite
