#include "grite/import/rust_chunk.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "grite/base/error.h"
#include "grite/base/text.h"

namespace grite {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{64} << 20;
constexpr std::size_t kChunkValues = 8'000'000;
/// The deepest that an event needs is 5, for a symbol of a file's context.
constexpr std::size_t kChunkNesting = 8;

[[noreturn]] void bad_chunk(const std::string& cause) {
  throw Error(Exit::bad_input, cause);
}

std::string_view take_chunk_bytes(std::string_view& rest, std::uint64_t count) {
  if (count > rest.size()) bad_chunk("the chunk is cut short");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

std::uint8_t take_chunk_byte(std::string_view& rest) {
  return static_cast<std::uint8_t>(take_chunk_bytes(rest, 1).front());
}

/// The number or length in a CBOR head (RFC 8949, section 3), whose first byte ends in `info`.
std::uint64_t take_cbor_argument(std::string_view& rest, unsigned info) {
  if (info < 24) return info;
  if (info > 27) bad_chunk("the chunk's CBOR is not canonical");
  std::uint64_t value = 0;
  for (unsigned left = 1U << (info - 24); left > 0; --left) value = value << 8U | take_chunk_byte(rest);
  return value;
}

/// The library's parser recurses without a limit and does not check text, so the heads are walked first.
void check_cbor_bounds(std::string_view rest) {
  enum Major : std::uint8_t { number = 0, bytes = 2, text = 3, array = 4 };
  constexpr std::uint8_t kNull = 0xf6;
  std::vector<std::uint64_t> awaited = {1};
  for (std::size_t values = 1; !awaited.empty(); ++values) {
    if (values > kChunkValues) bad_chunk(fmt::format("the chunk has more than {} values", kChunkValues));
    --awaited.back();
    const std::uint8_t head = take_chunk_byte(rest);
    const unsigned major = head >> 5U;
    const std::uint64_t argument = take_cbor_argument(rest, head & 31U);
    if (major == array) {
      if (awaited.size() > kChunkNesting)
        bad_chunk(fmt::format("the chunk is nested more than {} deep", kChunkNesting));
      awaited.push_back(argument);
    } else if (major == bytes || major == text) {
      const std::string_view content = take_chunk_bytes(rest, argument);
      if (major == text && !is_utf8(content)) bad_chunk("the chunk has text that is not UTF-8");
    } else if (major != number && head != kNull) {
      bad_chunk("the chunk has a type of CBOR value that no event has");
    }
    while (!awaited.empty() && awaited.back() == 0) awaited.pop_back();
  }
  if (!rest.empty()) bad_chunk("the chunk goes on after its events");
}

}  // namespace

SortedJson decode_rust_chunk(std::string_view bytes) {
  constexpr std::string_view kMagic = "GRITECNK";
  if (bytes.size() > kChunkBytes)
    bad_chunk(fmt::format("the chunk is larger than {} MiB", kChunkBytes >> 20U));
  constexpr std::string_view kFormerMagic = "GRITCHNK";
  if (!bytes.starts_with(kMagic) && !bytes.starts_with(kFormerMagic))
    bad_chunk(fmt::format("the chunk does not start with {}", kMagic));
  bytes.remove_prefix(kMagic.size());
  const unsigned low = take_chunk_byte(bytes);
  if (const unsigned version = low + 256U * take_chunk_byte(bytes); version != 1)
    bad_chunk(fmt::format("the chunk has version {}, and only 1 is known", version));
  const std::uint8_t codec_size = take_chunk_byte(bytes);
  if (const std::string_view codec = take_chunk_bytes(bytes, codec_size); codec != "cbor-v1")
    bad_chunk(fmt::format("the chunk's codec is \"{}\", and only cbor-v1 is known", to_utf8(codec)));
  check_cbor_bounds(bytes);
  SortedJson events = SortedJson::from_cbor(bytes);
  if (!events.is_array()) bad_chunk("the chunk is not an array of events");
  return events;
}

}  // namespace grite
