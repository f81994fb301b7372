#include "kernels/gpu/arena.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace grite::kernels::gpu {
namespace {

constexpr std::size_t kAlignment = 256;

/// Twice over it is a signalling NaN of f32, as it is of bf16, so that arithmetic never gives it back.
std::uint16_t canary_for(std::uint64_t seed, std::size_t buffer) {
  constexpr std::uint64_t kFirst = 0x7f81;
  constexpr std::uint64_t kCount = 61;
  constexpr std::uint64_t kSign = 0x8000;
  return static_cast<std::uint16_t>((kFirst + (seed % kCount + buffer) % kCount) |
                                    (seed / kCount % 2 * kSign));
}

void repeat(std::span<std::byte> bytes, std::uint16_t canary) {
  std::memcpy(bytes.data(), &canary, sizeof canary);
  for (std::size_t done = sizeof canary; done < bytes.size(); done *= 2)
    std::memcpy(bytes.data() + done, bytes.data(), std::min(done, bytes.size() - done));
}

}  // namespace

void Arena::pack(const std::vector<std::span<std::byte>>& buffers, std::uint64_t seed) {
  slots_.clear();
  size_ = 0;
  for (const auto& buffer : buffers) {
    const std::size_t start = size_ + kCanaryBytes;
    size_ = start + (buffer.size() + kAlignment - 1) / kAlignment * kAlignment + kCanaryBytes;
    slots_.push_back({start, start + buffer.size(), size_, canary_for(seed, slots_.size())});
  }
  if (bytes_.size() < size_) bytes_.resize(size_);
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    const std::size_t even_end = slot.end - slot.end % 2;
    repeat(bytes().subspan(slot.start - kCanaryBytes, kCanaryBytes), slot.canary);
    repeat(bytes().subspan(even_end, slot.limit - even_end), slot.canary);
    std::ranges::copy(buffers[i], bytes_.data() + slot.start);
  }
}

std::span<const std::byte> Arena::changed(std::size_t from, std::size_t to, std::uint16_t canary) const {
  const auto intact = [&](std::size_t at) {
    return bytes_[at] == static_cast<std::byte>(canary >> (at % 2 * 8));
  };
  if (intact(from) && intact(from + 1) && std::memcmp(&bytes_[from], &bytes_[from + 2], to - from - 2) == 0)
    return {};
  while (intact(from)) ++from;
  while (intact(to - 1)) --to;
  return std::span(bytes_).subspan(from, to - from);
}

std::optional<Trap> Arena::find_overrun(std::span<const std::string_view> names) const {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    std::string_view side = "past the end";
    std::span<const std::byte> written = changed(slot.end, slot.limit, slot.canary);
    if (written.empty()) {
      side = "before the start";
      written = changed(slot.start - kCanaryBytes, slot.start, slot.canary);
    }
    if (written.empty()) continue;
    const std::ptrdiff_t first = written.data() - &bytes_[slot.start];
    return Trap{Fault::out_of_bounds,
                fmt::format("the kernel wrote {} of `{}`, which has {} bytes: from byte {} to byte {}", side,
                            names[i], slot.end - slot.start, first, first + std::ssize(written) - 1)};
  }
  return std::nullopt;
}

void Arena::unpack(const std::vector<std::span<std::byte>>& buffers) const {
  for (std::size_t i = 0; i < slots_.size(); ++i)
    std::copy_n(&bytes_[slots_[i].start], buffers[i].size(), buffers[i].data());
}

}  // namespace grite::kernels::gpu
