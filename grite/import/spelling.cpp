#include "grite/import/spelling.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "grite/base/text.h"
#include "grite/event/limits.h"

namespace grite {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kOddSpaces{
    {{"\u00A0", " "}, {"\u202F", " "}, {"\u2007", " "}, {"\u200B", ""}, {"\uFEFF", ""}, {"\r", "\n"}}};

/// By priority.
constexpr std::array<std::string_view, 5> kPriorityWords{"highest urgent critical blocker immediate veryhigh",
                                                         "high major important", "medium med normal moderate",
                                                         "low minor", "lowest trivial verylow"};

/// By `Progress`.
constexpr std::array<std::string_view, 4> kProgressWords{
    "open todo new backlog ready reopened notstarted unstarted planned pending selectedfordevelopment "
    "incomplete",
    "inprogress started doing wip active inreview review codereview testing intesting qa blocked onhold "
    "waiting paused deferred triage held submitted",
    "done closed complete completed resolved fixed finished shipped released merged",
    "canceled cancelled duplicate wontdo wontfix notplanned rejected declined invalid obsolete dropped"};

template <std::size_t N>
std::optional<int> list_with(std::string_view word, const std::array<std::string_view, N>& lists) {
  const auto list =
      std::ranges::find_if(lists, [&](std::string_view words) { return is_listed(word, words); });
  return list == lists.end() ? std::nullopt : std::optional(static_cast<int>(list - lists.begin()));
}

std::optional<int> priority_digit(char digit) {
  return digit >= '0' && digit <= '0' + limits::kLowestPriority ? std::optional(digit - '0') : std::nullopt;
}

/// With ASCII for U+FF01 to U+FF5E, which East Asian keyboards type.
std::string in_half_width(std::string_view text) {
  std::string narrow;
  while (!text.empty()) {
    const bool low = text.starts_with("\xEF\xBC");
    const bool wide = text.size() >= 3 && (low || text.starts_with("\xEF\xBD"));
    const int code = wide ? (text[2] & 0x3F) + (low ? 0x20 : 0x60) : 0;
    const bool ascii = code >= '!' && code <= '~';
    narrow += ascii ? static_cast<char>(code) : text.front();
    text.remove_prefix(ascii ? 3 : 1);
  }
  return narrow;
}

}  // namespace

std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    const bool ascii = text.front() >= ' ' && text.front() <= '~';
    const auto* odd = ascii ? kOddSpaces.end() : std::ranges::find_if(kOddSpaces, [&](const auto& space) {
      return text.starts_with(space.first);
    });
    plain += odd == kOddSpaces.end() ? text.substr(0, 1) : odd->second;
    text.remove_prefix(odd == kOddSpaces.end() ? 1 : odd->first.size());
  }
  return plain;
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char byte : trim(text)) {
    const bool space = byte == ' ' || (byte >= '\t' && byte <= '\r');
    if (!space || !line.ends_with(' ')) line += space ? ' ' : byte;
  }
  return line;
}

std::string keyword_of(std::string_view text) {
  std::string word = ascii_lower(in_half_width(text));
  std::erase_if(word, [](char byte) { return (byte < 'a' || byte > 'z') && (byte < '0' || byte > '9'); });
  return word;
}

bool is_listed(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    const std::string_view next = words.substr(0, words.find(' '));
    if (next == word) return true;
    words.remove_prefix(std::min(next.size() + 1, words.size()));
  }
  return false;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string whole_number_in(std::string_view text) {
  std::string spelled = in_half_width(text);
  std::ranges::replace(spelled, ',', '.');
  // `1.000` can be a thousand.
  if (!is_digits(spelled.substr(0, 1)) || spelled.ends_with(".000")) return "";
  if (spelled.find_first_of("eE") != std::string::npos && spelled.find('+') == std::string::npos) return "";
  double number = 0;
  const char* end = spelled.data() + spelled.size();
  const auto [stop, error] = std::from_chars(spelled.data(), end, number);
  constexpr double kExact = 1e15;
  if (stop != end || error != std::errc{} || number >= kExact || number != std::floor(number)) return "";
  return std::to_string(std::llround(number));
}

std::string quoted_value(std::string_view text) {
  constexpr std::size_t kShown = 60;
  return fmt::format("\"{}{}\"", to_utf8(on_one_line(text.substr(0, kShown))),
                     text.size() > kShown ? "..." : "");
}

std::optional<int> priority_named(std::string_view text) {
  text = trim(text);
  const std::string word = keyword_of(text);
  if (text.empty() || text == "-" || is_listed(word, "nopriority none unset undefined unprioritized na"))
    return limits::kDefaultPriority;
  if (const std::string number = whole_number_in(text); !number.empty() || is_digits(word))
    return number.size() == 1 ? priority_digit(number.front()) : std::nullopt;
  std::string_view rest = word;
  if (rest.ends_with("priority")) rest.remove_suffix(std::string_view("priority").size());
  if (rest.size() >= 2 && rest[0] == 'p' && (rest.size() == 2 || list_with(rest.substr(2), kPriorityWords)))
    return priority_digit(rest[1]);
  // Tools number their priorities from 0 or from 1, so in `2 - High` only the word tells.
  if (is_digits(rest.substr(0, 1))) rest.remove_prefix(1);
  return list_with(rest, kPriorityWords);
}

std::optional<Progress> progress_named(std::string_view text) {
  const std::optional<int> list = list_with(keyword_of(text), kProgressWords);
  return list ? std::optional(static_cast<Progress>(*list)) : std::nullopt;
}

}  // namespace grite
