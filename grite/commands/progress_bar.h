#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "grite/commands/context.h"

namespace grite {

/// A bar on standard error, if that is a terminal and the work has lasted half a second.
class ProgressBar {
 public:
  explicit ProgressBar(const Context& context);

  /// A `total` of 0 is unknown, and `done` is then shown as a number.
  void show(std::string_view stage, std::uint64_t done, std::uint64_t total);
  /// Call it before any other output.
  void erase();

 private:
  Console& console_;
  bool wanted_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace grite
