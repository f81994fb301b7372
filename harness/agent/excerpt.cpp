#include "harness/agent/excerpt.h"

#include <algorithm>

#include "grite/base/secrets.h"
#include "grite/base/text.h"

namespace grite::harness {
namespace {

constexpr std::string_view kCutMark = "[...]";

std::string publishable(std::string_view bytes) {
  std::string text = to_utf8(bytes);
  std::erase(text, '\0');
  return mask_secrets(text);
}

bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0) == 0x80;
}

}  // namespace

std::string opening_of(std::string_view bytes, std::size_t size) {
  std::string text = publishable(bytes);
  if (text.size() <= size) return text;
  std::size_t cut = size - kCutMark.size();
  while (continues_character(text[cut])) --cut;
  return text.substr(0, cut).append(kCutMark);
}

std::string ending_of(std::string_view bytes, std::size_t size) {
  std::string text = publishable(bytes);
  if (text.size() <= size) return text;
  std::size_t cut = text.size() - size + kCutMark.size();
  while (continues_character(text[cut])) ++cut;
  return std::string(kCutMark).append(text, cut);
}

}  // namespace grite::harness
