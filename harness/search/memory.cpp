#include "harness/search/memory.h"

#include <fmt/format.h>

#include <array>

#include "grite/event/hash.h"

namespace grite::harness {

Attempt same_code_attempt(std::vector<std::string> digests) {
  return {.summary = "Candidates that compile to code already tried: " + std::to_string(digests.size()),
          .tried = std::move(digests),
          .tags = {std::string(kSameCodeTag)}};
}

std::string candidate_digest(std::string_view source) {
  std::array<std::uint8_t, 6> digest{};
  hash_into(source, digest);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace grite::harness
