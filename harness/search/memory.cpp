#include "harness/search/memory.h"

#include <fmt/format.h>

#include <array>

#include "grite/event/hash.h"

namespace grite::harness {

std::string candidate_digest(std::string_view source) {
  std::array<std::uint8_t, 6> digest{};
  hash_into(source, digest);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace grite::harness
