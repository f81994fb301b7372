#include "grite/base/recode.h"

#include <iconv.h>

#include <cstdint>
#include <memory>

namespace grite {

std::optional<Recoded> recode(std::string_view bytes, const char* from, const char* to) {
  iconv_t opened = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string text(bytes.size() * 3, '\0');
  char* in = const_cast<char*>(bytes.data());  // iconv does not write to its input.
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter.get(), &in, &unread, &out, &room);
  text.resize(text.size() - room);
  return Recoded{std::move(text), unread == 0};
}

}  // namespace grite
