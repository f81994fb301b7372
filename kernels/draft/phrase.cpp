#include "kernels/draft/phrase.h"

#include <algorithm>
#include <cctype>

#include "grite/base/error.h"

namespace grite::kernels::drafting {
namespace {

bool opens_bracket(std::string_view token) {
  return is_one_of(token, {"(", "[", "{"});
}

/// 0 for what is no operator.
int binding_power(std::string_view token) {
  if (is_one_of(token, {"*", "/", "%"})) return 4;
  if (is_one_of(token, {"+", "-"})) return 3;
  if (is_one_of(token, {"==", "!=", "<", ">", "<=", ">=", "<<", ">>"})) return 2;
  if (is_one_of(token, {"&&", "||", "?", ":", "&", "|", "^"})) return 1;
  return is_one_of(token, {"!", "~", ")"}) ? 5 : 0;
}

bool needs_parentheses(std::string_view before, Phrase value, std::string_view after) {
  int loosest = 6;
  bool only_products = true;
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (opens_bracket(value[i])) {
      i = closing_bracket(value, i);
    } else if (const int power = binding_power(value[i]); power > 0) {
      loosest = std::min(loosest, power);
      only_products = only_products && value[i] == "*";
    }
  }
  if (after != ")" && binding_power(after) > loosest) return true;
  if (loosest <= 2) return binding_power(before) > 0 || (after != ")" && binding_power(after) > 0);
  return binding_power(before) >= loosest && (before != "*" || !only_products);
}

}  // namespace

bool is_one_of(std::string_view word, WordList words) {
  return std::ranges::find(words, word) != words.end();
}

bool has_token(Phrase phrase, std::string_view token) {
  return std::ranges::find(phrase, token) != phrase.end();
}

std::string_view token_at(Phrase phrase, std::size_t index) {
  return index < phrase.size() ? phrase[index] : std::string_view();
}

Tokens tokens_of(Phrase phrase) {
  return {phrase.begin(), phrase.end()};
}

Phrase inside(Phrase phrase, std::size_t open) {
  if (open >= phrase.size() || !opens_bracket(phrase[open])) return {};
  return phrase.subspan(open + 1, closing_bracket(phrase, open) - open - 1);
}

std::size_t find_outside(Phrase phrase, std::string_view token, std::size_t from) {
  for (std::size_t i = from; i < phrase.size(); ++i) {
    if (phrase[i] == token) return i;
    if (opens_bracket(phrase[i])) i = closing_bracket(phrase, i);
  }
  return phrase.size();
}

std::size_t closing_angle(Phrase phrase, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < phrase.size() && !is_one_of(phrase[i], {";", ")", "&&", "||", "?"}); ++i) {
    if (opens_bracket(phrase[i])) {
      i = closing_bracket(phrase, i);
      continue;
    }
    if (phrase[i] == "<") ++depth;
    if (phrase[i] == ">" || phrase[i] == ">>") depth -= static_cast<int>(phrase[i].size());
    if (depth <= 0) return i;
  }
  return phrase.size();
}

Tokens inside_angles(Phrase phrase, std::size_t open) {
  const std::size_t close = closing_angle(phrase, open);
  if (close <= open) return {};
  Tokens inner = tokens_of(phrase.subspan(open + 1, close - open - 1));
  if (token_at(phrase, close) == ">>") inner.emplace_back(">");
  return inner;
}

std::vector<Tokens> items_of(Phrase phrase, bool of_types) {
  std::vector<Tokens> items;
  std::size_t start = 0;
  for (std::size_t i = 0; i < phrase.size(); ++i) {
    if (opens_bracket(phrase[i])) {
      i = closing_bracket(phrase, i);
    } else if (of_types && phrase[i] == "<" && closing_angle(phrase, i) < phrase.size()) {
      i = closing_angle(phrase, i);
    } else if (phrase[i] == ",") {
      items.push_back(tokens_of(phrase.subspan(start, i - start)));
      start = i + 1;
    }
  }
  if (start < phrase.size()) items.push_back(tokens_of(phrase.subspan(start)));
  return items;
}

Phrase unwrapped(Phrase phrase) {
  while (token_at(phrase, 0) == "(" && closing_bracket(phrase, 0) == phrase.size() - 1)
    phrase = inside(phrase, 0);
  return phrase;
}

Tokens substituted(Phrase phrase, const std::function<std::optional<Tokens>(const std::string&)>& value_of) {
  Tokens result;
  for (std::size_t i = 0; i < phrase.size(); ++i) {
    const std::optional<Tokens> value = value_of(phrase[i]);
    if (!value) {
      result.push_back(phrase[i]);
      continue;
    }
    const Phrase bare = unwrapped(*value);
    const bool wrap = needs_parentheses(token_at(phrase, i - 1), bare, token_at(phrase, i + 1));
    if (wrap) result.emplace_back("(");
    result.insert(result.end(), bare.begin(), bare.end());
    if (wrap) result.emplace_back(")");
  }
  return result;
}

std::optional<std::int64_t> integer_value(Phrase phrase, const Bindings& bindings) {
  try {
    return Expression(spell(phrase)).evaluate(bindings);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string written(Phrase phrase) {
  std::string text;
  for (std::size_t i = 0; i < phrase.size(); ++i) {
    const std::string_view before = token_at(phrase, i - 1);
    const std::string_view token = phrase[i];
    const bool is_exponent = (token == "-" || token == "+") && !before.empty() &&
                             std::isdigit(static_cast<unsigned char>(before[0])) != 0 &&
                             !before.starts_with("0x") && (before.back() == 'e' || before.back() == 'E');
    if (is_exponent) {
      text.append(token).append(token_at(phrase, ++i));
      continue;
    }
    const bool joins = is_one_of(before, {"", "(", "[", "!", "~", "::", "."}) ||
                       is_one_of(token, {")", "]", "[", ",", "::", "."}) ||
                       (token == "(" && is_identifier(before));
    text.append(joins ? "" : " ").append(token);
  }
  return text;
}

Tokens words_in(std::string_view name) {
  Tokens words(1);
  bool was_lower = false;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_letter = std::isalpha(byte) != 0;
    if ((!is_letter || (was_lower && std::isupper(byte) != 0)) && !words.back().empty()) words.emplace_back();
    if (is_letter) words.back() += static_cast<char>(std::tolower(byte));
    was_lower = std::islower(byte) != 0;
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool has_word(std::string_view name, WordList words) {
  return std::ranges::any_of(words_in(name), [&](const std::string& word) { return is_one_of(word, words); });
}

}  // namespace grite::kernels::drafting
