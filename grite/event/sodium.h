#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace grite {

/// Lets libsodium pick its fastest code. Call it before any other use of the library.
void start_sodium();

/// Standard alphabet, no padding.
std::string to_base64(std::span<const std::uint8_t> bytes);

/// False unless `text` encodes exactly as many bytes as `bytes` holds.
bool from_base64(std::string_view text, std::span<std::uint8_t> bytes);

}  // namespace grite
