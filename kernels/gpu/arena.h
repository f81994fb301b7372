#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/backend/backend.h"

namespace grite::kernels::gpu {

/// A run's buffers in one block, as they are to lie on the card: each aligned as cudaMalloc would, with a
/// canary right before and after it. A canary reads as NaN in f32, f16 and bf16, and differs by buffer and by
/// seed.
class Arena {
 public:
  static constexpr std::size_t kCanaryBytes = std::size_t{64} << 10;

  void pack(const std::vector<std::span<std::byte>>& buffers, std::uint64_t seed);
  std::span<std::byte> bytes() { return std::span(bytes_).first(size_); }
  std::size_t offset_of(std::size_t buffer) const { return slots_.at(buffer).start; }

  /// The first write to a canary. There is a name for each buffer.
  std::optional<Trap> find_overrun(std::span<const std::string_view> names) const;
  void unpack(const std::vector<std::span<std::byte>>& buffers) const;

 private:
  /// A buffer is from `start` to `end`. Its canaries begin kCanaryBytes earlier, and reach to `limit`.
  struct Slot {
    std::size_t start, end, limit;
    std::uint16_t canary;
  };

  /// The changed bytes of a canary, from the first to the last.
  std::span<const std::byte> changed(std::size_t from, std::size_t to, std::uint16_t canary) const;

  std::vector<Slot> slots_;
  std::vector<std::byte> bytes_;
  std::size_t size_ = 0;
};

}  // namespace grite::kernels::gpu
