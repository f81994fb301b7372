#include "kernels/cpu/words.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "grite/base/text.h"

namespace grite::kernels::cpu {
namespace {

std::size_t word_length(std::string_view text) {
  std::size_t end = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  if (!is_word_character(text[0])) return 1;
  const bool is_number = text[0] >= '0' && text[0] <= '9';
  while (end < text.size() && (is_word_character(text[end]) || (is_number && text[end] == '\''))) ++end;
  return end;
}

}  // namespace

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

Words own_words(std::string_view code) {
  Words words;
  // By name, since g++ also flags the expansion of such a header's macro in the user's code.
  std::set<std::string_view> system_headers;
  bool in_system_header = false;
  for (std::string_view line : split(code, '\n')) {
    if (line.starts_with("# ")) {
      // `# LINE "FILE" FLAGS`, where 1 enters a file and 3 is a system header.
      const std::size_t open = line.find('"') + 1;
      const std::size_t close = line.rfind('"');
      const std::string_view file = line.substr(open, close - open);
      if (line.substr(close + 1).starts_with(" 1 3")) system_headers.insert(file);
      in_system_header = system_headers.contains(file) || file.ends_with("include/grite_prelude.h");
    }
    if (in_system_header || line.starts_with('#')) continue;
    while (!(line = trim(line)).empty()) {
      words.push_back(line.substr(0, word_length(line)));
      line.remove_prefix(words.back().size());
    }
  }
  return words;
}

}  // namespace grite::kernels::cpu
