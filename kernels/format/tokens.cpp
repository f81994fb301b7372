#include "kernels/format/tokens.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace grite::kernels {
namespace {

bool is_word_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}

std::size_t token_length(std::string_view text) {
  std::size_t end = 1;
  if (is_word_character(text[0])) {
    const bool number = !is_identifier(text.substr(0, 1));
    while (end < text.size() &&
           (is_word_character(text[end]) || (number && (text[end] == '.' || text[end] == '\'')))) {
      ++end;
    }
    return end;
  }
  if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  constexpr auto kPairs =
      std::to_array<std::string_view>({"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "::"});
  return std::ranges::find(kPairs, text.substr(0, 2)) == kPairs.end() ? 1 : 2;
}

int nesting_of(std::string_view token) {
  if (token == "(" || token == "{" || token == "[") return 1;
  return token == ")" || token == "}" || token == "]" ? -1 : 0;
}

}  // namespace

Tokens tokenize(std::string_view text) {
  Tokens tokens;
  while (!text.empty()) {
    const std::size_t length = token_length(text);
    if (std::isspace(static_cast<unsigned char>(text[0])) == 0) tokens.emplace_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return tokens;
}

std::string spell(std::span<const std::string> tokens) {
  std::string text;
  for (const std::string& token : tokens) {
    if (!text.empty() && text.back() != '(' && token != ")" && token != ",") text += ' ';
    text += token;
  }
  return text;
}

bool is_identifier(std::string_view token) {
  return !token.empty() && std::isdigit(static_cast<unsigned char>(token[0])) == 0 &&
         std::ranges::all_of(token, is_word_character);
}

bool matches(std::string_view word, std::string_view patterns) {
  if (word.empty()) return false;
  for (std::size_t at = patterns.find(word[0]); at != patterns.npos; at = patterns.find(word[0], at + 1)) {
    if (at > 0 && patterns[at - 1] != ' ') continue;
    const std::string_view pattern = patterns.substr(at, patterns.find(' ', at) - at);
    const bool is_prefix = pattern.size() > 1 && pattern.ends_with('*');
    if (is_prefix ? word.starts_with(pattern.substr(0, pattern.size() - 1)) : word == pattern) return true;
  }
  return false;
}

std::size_t closing_bracket(std::span<const std::string> tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    depth += nesting_of(tokens[i]);
    if (depth == 0) return i;
  }
  return tokens.size();
}

std::vector<Tokens> split_at_commas(std::span<const std::string> tokens) {
  std::vector<Tokens> parts(1);
  int depth = 0;
  for (const std::string& token : tokens) {
    depth += nesting_of(token);
    if (depth == 0 && token == ",") {
      parts.emplace_back();
    } else {
      parts.back().push_back(token);
    }
  }
  return parts;
}

}  // namespace grite::kernels
