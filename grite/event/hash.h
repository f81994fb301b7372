#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace grite {

/// Fills `digest` with the first bytes, at most 32, of the BLAKE2b-256 of `text`.
void hash_into(std::string_view text, std::span<std::uint8_t> digest);

template <class AnyId>
AnyId hash_of(std::string_view text) {
  AnyId id;
  hash_into(text, id.bytes);
  return id;
}

}  // namespace grite
