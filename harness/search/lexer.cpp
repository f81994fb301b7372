#include "harness/search/lexer.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>

#include "grite/base/text.h"

namespace grite::harness::editing {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_letter(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalpha(byte) != 0 || c == '_' || byte >= 0x80;
}

bool is_hex(std::string_view number) {
  return number.starts_with("0x") || number.starts_with("0X");
}

std::size_t length_of_token(std::string_view rest) {
  std::size_t end = 1;
  if (is_name(rest) || is_number(rest)) {
    const auto goes_on = [&](char c, char before) {
      if (is_letter(c) || is_digit(c)) return true;
      const bool after_exponent = (before == 'e' || before == 'E') && !is_hex(rest);
      return is_number(rest) && (c == '.' || c == '\'' || (after_exponent && (c == '-' || c == '+')));
    };
    while (end < rest.size() && goes_on(rest[end], rest[end - 1])) ++end;
    return end;
  }
  if (rest[0] == '"' || rest[0] == '\'') {
    while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n') end += rest[end] == '\\' ? 2 : 1;
    return std::min(end + 1, rest.size());
  }
  if (among(rest.substr(0, 3), "<<< >>> <<= >>=")) return 3;
  return among(rest.substr(0, 2), "<< >> <= >= == != && || :: -> ++ -- += -= *= /= %= &= |= ^=") ? 2 : 1;
}

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  std::vector<Token> run() && {
    while (at_ < source_.size()) step();
    if (inside_ != Inside::code) mark(kEndMarker);
    return std::move(tokens_);
  }

 private:
  enum class Inside : char { code, launch, define, directive };

  std::string_view rest() const { return source_.substr(at_); }
  std::string_view rest_of_line() const { return rest().substr(0, rest().find('\n')); }
  void mark(std::string_view marker) { tokens_.push_back({marker, at_, at_, line_}); }

  void skip(std::size_t length) {
    const std::string_view skipped = rest().substr(0, length);
    line_ += static_cast<int>(std::ranges::count(skipped, '\n'));
    at_ += skipped.size();
  }

  void end_line() {
    const bool launch_goes_on = inside_ == Inside::launch && among(tokens_.back().text, ", ( <<< >>>");
    if (!launch_goes_on) {
      if (inside_ == Inside::launch || inside_ == Inside::define) mark(kEndMarker);
      inside_ = Inside::code;
    }
    skip(1);
    line_is_blank_ = true;
  }

  void comment() {
    const std::string_view line = rest_of_line();
    const std::size_t start = std::min(line.find_first_not_of("/! \t"), line.size());
    if (line_is_blank_ && inside_ == Inside::launch) {
      skip(start);
    } else if (line_is_blank_ && trim(line.substr(start, line.find(':') - start)) == "launch" &&
               line.find(':') != std::string_view::npos) {
      skip(line.find(':') + 1);
      mark(kLaunchMarker);
      inside_ = Inside::launch;
    } else {
      skip(line.size());
    }
    line_is_blank_ = false;
  }

  void directive() {
    const std::string_view line = rest_of_line();
    inside_ = Inside::directive;
    skip(1);
    if (!trim(line.substr(1)).starts_with("define")) return;
    skip(line.find("define") + 5);
    mark(kDefineMarker);
    inside_ = Inside::define;
  }

  void step() {
    const std::string_view text = rest();
    if (text[0] == '\n') {
      end_line();
    } else if (text.starts_with("\\\n")) {
      skip(2);
    } else if (std::isspace(static_cast<unsigned char>(text[0])) != 0) {
      skip(1);
    } else if (text.starts_with("//")) {
      comment();
    } else if (text.starts_with("/*")) {
      skip(std::min(text.find("*/", 2), text.size()) + 2);
    } else if (text[0] == '#' && line_is_blank_ && inside_ == Inside::code) {
      directive();
    } else {
      const std::string_view token = text.substr(0, length_of_token(text));
      if (inside_ != Inside::directive) tokens_.push_back({token, at_, at_ + token.size(), line_});
      line_is_blank_ = false;
      skip(token.size());
    }
  }

  std::string_view source_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int line_ = 1;
  bool line_is_blank_ = true;
  Inside inside_ = Inside::code;
};

}  // namespace

std::vector<Token> lex(std::string_view source) {
  return Lexer(source).run();
}

bool is_name(std::string_view token) {
  return !token.empty() && is_letter(token[0]);
}

bool is_number(std::string_view token) {
  return !token.empty() &&
         (is_digit(token[0]) || (token.size() > 1 && token[0] == '.' && is_digit(token[1])));
}

bool is_real_number(std::string_view token) {
  return is_number(token) && !is_hex(token) && token.find_first_of(".eE") != std::string_view::npos;
}

double number_value(std::string_view token) {
  std::string digits(token);
  std::erase(digits, '\'');
  return std::strtod(digits.c_str(), nullptr);
}

bool among(std::string_view word, std::string_view words) {
  if (word.empty()) return false;
  for (std::size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return word.find(' ') == std::string_view::npos;
  }
  return false;
}

}  // namespace grite::harness::editing
