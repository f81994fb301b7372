#include "grite/event/hash.h"

#include <sodium.h>

#include <algorithm>
#include <array>
#include <cassert>

#include "grite/event/sodium.h"

namespace grite {

void hash_into(std::string_view text, std::span<std::uint8_t> digest) {
  start_sodium();
  std::array<std::uint8_t, 32> whole{};
  assert(digest.size() <= whole.size());
  crypto_generichash(whole.data(), whole.size(), reinterpret_cast<const std::uint8_t*>(text.data()),
                     text.size(), nullptr, 0);
  std::copy_n(whole.begin(), digest.size(), digest.begin());
}

}  // namespace grite
