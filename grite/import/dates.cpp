#include "grite/import/dates.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "grite/base/text.h"
#include "grite/import/spelling.h"

namespace grite {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kLongestDate = 120;
constexpr std::array<std::string_view, 12> kMonthNames{
    "jan january", "feb february", "mar march",          "apr april",   "may",          "jun june",
    "jul july",    "aug august",   "sep sept september", "oct october", "nov november", "dec december"};
constexpr std::string_view kDateFillers =
    "mon monday tue tues tuesday wed wednesday thu thur thurs thursday fri friday sat saturday sun sunday "
    "st nd rd th of at t";

std::string_view take_run(std::string_view& text, std::string_view any_of) {
  const std::string_view run = text.substr(0, text.find_first_not_of(any_of));
  text.remove_prefix(run.size());
  return run;
}

std::string_view take_digits(std::string_view& text) {
  return take_run(text, "0123456789");
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Of one to four digits; else a number too large for any part of a date.
int small_number(std::string_view digits) {
  int value = 10000;
  if (digits.size() <= 4) std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

/// Takes `3:05`, `15:05:00.250` or `3:05 pm` and the zone after it, and gives the time since midnight UTC.
std::optional<Duration> take_clock(std::string_view& text) {
  int hour = small_number(take_digits(text));
  const int minute = take_prefix(text, ":") ? small_number(take_digits(text)) : 0;
  const int second = take_prefix(text, ":") ? small_number(take_digits(text)) : 0;
  std::string fraction(take_prefix(text, ".") ? take_digits(text) : "");
  fraction.resize(3, '0');
  take_run(text, " ");
  const bool morning = take_prefix(text, "am") || take_prefix(text, "a.m.");
  if (morning || take_prefix(text, "pm") || take_prefix(text, "p.m.")) {
    if (hour > 12) return std::nullopt;
    hour = hour % 12 + (morning ? 0 : 12);
  }
  if (hour > 23 || minute > 59 || second > 60) return std::nullopt;
  const Duration time = hour * 1h + minute * 1min + second * 1s + small_number(fraction) * 1ms;
  take_run(text, " ");
  for (const std::string_view zone : {"gmt", "utc", "z"}) take_prefix(text, zone);
  const bool west = take_prefix(text, "-");
  if (!west && !take_prefix(text, "+")) return time;
  const std::string_view digits = take_digits(text);
  int offset = small_number(digits);
  if (digits.size() <= 2)
    offset = offset * 100 + (take_prefix(text, ":") ? small_number(take_digits(text)) : 0);
  if (offset > 1400 || offset % 100 > 59) return std::nullopt;
  return time + (west ? 1 : -1) * (offset / 100 * 1h + offset % 100 * 1min);
}

std::optional<Timestamp> midnight_of(std::string_view year_digits, int month, std::string_view day_digits) {
  int year = small_number(year_digits);
  const int day = small_number(day_digits);
  if (year_digits.size() == 2) year += year < 70 ? 2000 : 1900;
  if (year < 1970 || year > 9999 || month > 12 || day > 31) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  return date.ok() ? std::optional<Timestamp>(std::chrono::sys_days(date)) : std::nullopt;
}

std::optional<Timestamp> day_of(const std::vector<std::string_view>& numbers, int named_month,
                                DateOrder order) {
  if (numbers.size() != (named_month > 0 ? 2U : 3U)) return std::nullopt;
  const bool year_first = numbers[0].size() == 4 || (order == DateOrder::ymd && numbers.back().size() != 4);
  if (named_month > 0)
    return midnight_of(numbers[year_first ? 0 : 1], named_month, numbers[year_first ? 1 : 0]);
  if (year_first) return midnight_of(numbers[0], small_number(numbers[1]), numbers[2]);
  if (order == DateOrder::ymd) return std::nullopt;
  const bool day_first = order == DateOrder::dmy;
  return midnight_of(numbers[2], small_number(numbers[day_first ? 1 : 0]), numbers[day_first ? 0 : 1]);
}

/// The number of digits tells the kinds apart. A serial has five from 1927 to 2173.
std::optional<Timestamp> date_of_number(std::string text) {
  std::ranges::replace(text, ',', '.');
  double number = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number, std::chars_format::fixed).ptr != end) return std::nullopt;
  constexpr double kSerialOf1970 = 25569;
  const std::string_view whole = std::string_view(text).substr(0, text.find('.'));
  switch (whole.size()) {
    case 5:
      return Timestamp{std::llround((number - kSerialOf1970) * 86400) * 1s};
    case 8:
      return midnight_of(whole.substr(0, 4), small_number(whole.substr(4, 2)), whole.substr(6));
    case 10:
      return from_unix_ms(std::llround(number * 1000));
    case 13:
      return from_unix_ms(std::llround(number));
    default:
      return std::nullopt;
  }
}

std::optional<Timestamp> date_of_words(std::string_view text, DateOrder order) {
  // JavaScript names the zone in brackets, after its offset.
  if (text.ends_with(')')) text = text.substr(0, text.find('('));
  std::vector<std::string_view> numbers;
  int month = 0;
  std::optional<Duration> clock;
  for (take_run(text, " ,./-"); !text.empty(); take_run(text, " ,./-")) {
    std::string_view rest = text;
    const std::string_view digits = take_digits(rest);
    if (!digits.empty() && rest.starts_with(':') && !clock) {
      clock = take_clock(text);
      if (!clock) return std::nullopt;
    } else if (!digits.empty()) {
      numbers.push_back(take_digits(text));
    } else if (const auto word = take_run(text, "abcdefghijklmnopqrstuvwxyz");
               !is_listed(word, kDateFillers)) {
      const auto* name =
          std::ranges::find_if(kMonthNames, [&](auto names) { return is_listed(word, names); });
      if (name == kMonthNames.end() || month > 0) return std::nullopt;
      month = static_cast<int>(name - kMonthNames.begin()) + 1;
    }
  }
  const std::optional<Timestamp> day = day_of(numbers, month, order);
  return day ? std::optional(*day + clock.value_or(0ms)) : std::nullopt;
}

}  // namespace

std::optional<Timestamp> read_date(std::string_view text, DateOrder order) {
  if (text.empty() || text.size() > kLongestDate) return std::nullopt;
  std::optional<Timestamp> time = parse_rfc3339(text);
  if (!time && is_digits(text.substr(0, 5))) time = date_of_number(std::string(text));
  if (!time) time = date_of_words(ascii_lower(trim(text)), order);
  return time >= Timestamp{} ? time : std::nullopt;
}

}  // namespace grite
