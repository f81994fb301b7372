#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace grite {

std::string to_hex(std::span<const std::uint8_t> bytes);

/// Fills `bytes` from exactly twice as many lower-case hex digits. False if `text` is anything else.
bool from_hex(std::string_view text, std::span<std::uint8_t> bytes);

/// N bytes that are evenly distributed. Ids with different tags do not convert to each other.
template <class Tag, std::size_t N>
struct Id {
  std::array<std::uint8_t, N> bytes{};

  static std::optional<Id> parse(std::string_view hex) {
    Id id;
    if (!from_hex(hex, id.bytes)) return std::nullopt;
    return id;
  }

  std::string hex() const { return to_hex(bytes); }
  /// The prefix that people see.
  std::string brief() const { return hex().substr(0, 8); }

  friend bool operator==(const Id& a, const Id& b) { return std::memcmp(&a.bytes, &b.bytes, N) == 0; }
  friend std::strong_ordering operator<=>(const Id& a, const Id& b) {
    return std::memcmp(&a.bytes, &b.bytes, N) <=> 0;
  }
};

using TaskId = Id<struct TaskTag, 16>;
using ActorId = Id<struct ActorTag, 16>;
using EventId = Id<struct EventTag, 32>;
using CommitId = Id<struct CommitTag, 20>;
using RequestId = Id<struct RequestTag, 8>;

}  // namespace grite

template <class Tag, std::size_t N>
struct std::hash<grite::Id<Tag, N>> {
  std::size_t operator()(const grite::Id<Tag, N>& id) const noexcept {
    std::size_t value = 0;
    std::memcpy(&value, id.bytes.data(), sizeof value);
    return value;
  }
};
