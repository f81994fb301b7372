#include "grite/base/time.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>

// The thin client compiles this file too, and has no fmt.

namespace grite {
namespace {

using namespace std::chrono_literals;

struct TimeUnit {
  std::string_view name;
  Duration length;
};

constexpr std::array<TimeUnit, 5> kTimeUnits = {{{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};
constexpr Duration kLongestDuration = 36525 * 24h;
constexpr std::string_view kDecimalDigits = "0123456789";

/// Takes pieces off the front of a text. After a piece that does not fit, `done` stays false.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  bool done() const { return ok_ && at_end(); }

  bool accept(std::string_view any_of) {
    if (at_end() || any_of.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(std::string_view any_of) { ok_ &= accept(any_of); }

  std::string_view run(std::string_view any_of) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_not_of(any_of));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  int number(int digits, int most) {
    int value = 0;
    for (int i = 0; i < digits; ++i) {
      const char digit = at_end() ? '0' : rest_.front();
      expect(kDecimalDigits);
      value = value * 10 + (digit - '0');
    }
    ok_ &= value <= most;
    return value;
  }

  /// The digits after a decimal point, as parts of a second.
  Duration fraction() {
    std::string digits(run(kDecimalDigits));
    ok_ &= !digits.empty();
    digits.resize(3, '0');
    return Duration{std::stoi(digits)};
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

Duration scan_time_of_day(TimeScanner& in) {
  Duration time = in.number(2, 23) * 1h;
  in.expect(":");
  time += in.number(2, 59) * 1min;
  if (!in.accept(":")) return time;
  time += in.number(2, 60) * 1s;
  return in.accept(".") ? time + in.fraction() : time;
}

Duration scan_zone_offset(TimeScanner& in) {
  if (in.at_end()) return {};
  in.accept(" ");
  if (in.accept("Zz")) return {};
  const bool west = in.accept("-");
  if (!west) in.expect("+");
  Duration offset = in.number(2, 23) * 1h;
  if (in.accept(":") || !in.at_end()) offset += in.number(2, 59) * 1min;
  return west ? -offset : offset;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  TimeScanner in(text);
  Duration total{};
  do {
    const std::string_view digits = in.run(kDecimalDigits);
    const std::string_view name = digits.size() == text.size() ? "s" : in.run("dhms");
    const auto* unit = std::ranges::find(kTimeUnits, name, &TimeUnit::name);
    std::int64_t count = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), count).ec != std::errc{})
      return std::nullopt;
    if (unit == kTimeUnits.end() || count > (kLongestDuration - total) / unit->length) return std::nullopt;
    total += count * unit->length;
  } while (!in.at_end());
  return total;
}

std::string format_duration(Duration duration) {
  if (duration < 0ms) return "-" + format_duration(-std::max(duration, -Duration::max()));
  if (duration == 0ms) return "0s";
  const auto* unit =
      std::ranges::find_if(kTimeUnits, [&](const TimeUnit& u) { return u.length <= duration; });
  std::string text = std::to_string(duration / unit->length).append(unit->name);
  if (unit->length <= 1s) return text;
  const TimeUnit& next = *std::next(unit);
  const auto rest = duration % unit->length / next.length;
  return rest == 0 ? text : text.append(" ").append(std::to_string(rest)).append(next.name);
}

std::optional<Timestamp> parse_rfc3339(std::string_view text) {
  TimeScanner in(text);
  const std::chrono::year year(in.number(4, 9999));
  in.expect("-");
  const std::chrono::month month(in.number(2, 12));
  in.expect("-");
  const std::chrono::year_month_day date = year / month / in.number(2, 31);
  Duration time{};
  if (in.accept("Tt ")) {
    time = scan_time_of_day(in);
    time -= scan_zone_offset(in);
  }
  if (!in.done() || !date.ok()) return std::nullopt;
  return std::chrono::sys_days(date) + time;
}

std::string format_rfc3339(Timestamp time) {
  using std::chrono::sys_days;
  constexpr Timestamp kFirst = sys_days(0y / 1 / 1);
  constexpr Timestamp kLast = sys_days(10000y / 1 / 1) - 1ms;
  time = std::clamp(time, kFirst, kLast);
  const sys_days day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  std::array<char, 96> text{};
  std::snprintf(text.data(), text.size(), "%04d-%02u-%02uT%02d:%02d:%02d.%03d", static_cast<int>(date.year()),
                static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                static_cast<int>(clock.hours().count()), static_cast<int>(clock.minutes().count()),
                static_cast<int>(clock.seconds().count()), static_cast<int>(clock.subseconds().count()));
  std::string_view written = text.data();
  if (constexpr std::string_view kWhole = ".000"; written.ends_with(kWhole))
    written.remove_suffix(kWhole.size());
  return std::string(written) + 'Z';
}

}  // namespace grite
