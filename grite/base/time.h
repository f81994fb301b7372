#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace grite {

using Duration = std::chrono::milliseconds;
using Timestamp = std::chrono::sys_time<Duration>;

constexpr std::int64_t unix_ms(Timestamp time) {
  return time.time_since_epoch().count();
}
constexpr Timestamp from_unix_ms(std::int64_t ms) {
  return Timestamp{Duration{ms}};
}

/// Reads `90` (seconds), `250ms`, `90s`, `30m`, `2h`, `1d` or a run of them such as `1h30m`.
/// Nothing if the text is none of these, or longer than 100 years.
std::optional<Duration> parse_duration(std::string_view text);

/// The two largest units, for people: `1h 12m`, `45s`.
std::string format_duration(Duration duration);

/// Reads an RFC 3339 time. A space may stand for the `T`; a missing zone means UTC, a missing time midnight.
std::optional<Timestamp> parse_rfc3339(std::string_view text);

/// In UTC, with milliseconds when there are any.
std::string format_rfc3339(Timestamp time);

}  // namespace grite
