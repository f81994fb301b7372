#include "grite/log/loose_object.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <new>

namespace grite {

std::optional<LooseObject> inflate_object(std::string_view bytes) {
  constexpr std::size_t kLargestStep = std::size_t{1} << 26;
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> end(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());

  std::string text;
  int status = Z_OK;
  while (status == Z_OK) {
    const std::size_t size = stream.total_out;
    text.resize(size + std::min(std::max(size, 4 * bytes.size()), kLargestStep));
    stream.next_out = reinterpret_cast<Bytef*>(text.data() + size);
    stream.avail_out = static_cast<uInt>(text.size() - size);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  if (status != Z_STREAM_END || stream.avail_in != 0) return std::nullopt;
  text.resize(stream.total_out);

  const std::size_t header_end = text.find('\0');
  if (header_end == std::string::npos) return std::nullopt;
  std::string type = text.substr(0, std::min(text.find(' '), header_end));
  text.erase(0, header_end + 1);
  return LooseObject{std::move(type), std::move(text)};
}

}  // namespace grite
