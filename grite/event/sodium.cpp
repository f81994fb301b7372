#include "grite/event/sodium.h"

#include <sodium.h>

#include "grite/base/error.h"

namespace grite {
namespace {

constexpr int kBase64Variant = sodium_base64_VARIANT_ORIGINAL_NO_PADDING;

}  // namespace

void start_sodium() {
  static const bool kStarted = sodium_init() >= 0;
  if (!kStarted) throw Error(Exit::environment, "libsodium could not start");
}

std::string to_base64(std::span<const std::uint8_t> bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), kBase64Variant), '\0');
  sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(), kBase64Variant);
  text.pop_back();
  return text;
}

bool from_base64(std::string_view text, std::span<std::uint8_t> bytes) {
  std::size_t length = 0;
  return sodium_base642bin(bytes.data(), bytes.size(), text.data(), text.size(), nullptr, &length, nullptr,
                           kBase64Variant) == 0 &&
         length == bytes.size();
}

}  // namespace grite
