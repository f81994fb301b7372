#include "grite/commands/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/event/limits.h"

namespace grite {
namespace {

std::optional<std::int64_t> parse_count(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (fault != std::errc{} || end != text.data() + text.size() || value < 0) return std::nullopt;
  return value;
}

std::optional<int> parse_priority(std::string_view text) {
  if (text.starts_with('P') || text.starts_with('p')) text.remove_prefix(1);
  const auto value = parse_count(text);
  if (!value || *value > limits::kLowestPriority) return std::nullopt;
  return static_cast<int>(*value);
}

/// What `value` should have been, or empty if it is that.
std::string expectation(const Parameter& parameter, std::string_view value) {
  const auto unless = [](bool sound, std::string expected) { return sound ? "" : std::move(expected); };
  switch (parameter.type) {
    case Type::flag:
    case Type::text:
    case Type::file:
      return "";
    case Type::word:
      return unless(!trim(value).empty(), "a value that is not blank");
    case Type::task:
      return unless(!trim(value).empty(), "a task's id, a prefix of it, or an alias");
    case Type::count:
      return unless(parse_count(value).has_value(), "a whole number, 0 or more");
    case Type::priority:
      return unless(parse_priority(value).has_value(), "a priority from 0 (most urgent) to 4");
    case Type::duration:
      return unless(parse_duration(value).has_value(), "a duration such as 90s, 30m, 2h or 1d");
    case Type::patience:
      return unless(value.empty() || parse_duration(value), "a duration such as 90s, 30m, 2h or 1d");
    case Type::lease:
      return unless(parse_duration(value) > Duration::zero(),
                    "a duration above 0, such as 90s, 30m, 2h or 1d");
    case Type::moment:
      return unless(parse_duration(value) || parse_rfc3339(value),
                    "a duration such as 2h, or a date such as 2025-01-31");
    case Type::choice: {
      const auto choices = split(parameter.value, '|');
      return unless(std::ranges::count(choices, value) > 0,
                    fmt::format("one of {}", fmt::join(choices, ", ")));
    }
  }
  return "";
}

}  // namespace

void Arguments::add(const Parameter& parameter, std::string value) {
  if (!parameter.repeats() && parameter.type != Type::flag && has(parameter.name)) {
    throw Error(Exit::bad_input, fmt::format("{} was given more than once", parameter.label()),
                "give it once");
  }
  if (parameter.type != Type::file && !is_utf8(value)) {
    throw Error(Exit::bad_input, fmt::format("the value of {} is not UTF-8", parameter.label()),
                "convert the text first, for example with `iconv -t UTF-8`");
  }
  if (const std::string expected = expectation(parameter, value); !expected.empty()) {
    throw Error(Exit::bad_input, fmt::format("{} cannot be \"{}\"", parameter.label(), value),
                "give " + expected);
  }
  values_[parameter.name].push_back(std::move(value));
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>{} : found->second;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return std::nullopt;
  return found->second.back();
}

std::optional<std::int64_t> Arguments::count(std::string_view name) const {
  return parse_count(get(name));
}

std::optional<int> Arguments::priority(std::string_view name) const {
  return parse_priority(get(name));
}

std::optional<Duration> Arguments::duration(std::string_view name) const {
  return has(name) ? parse_duration(get(name)) : std::nullopt;
}

std::optional<Timestamp> Arguments::moment(std::string_view name, Timestamp now) const {
  if (const auto ago = duration(name)) return now - *ago;
  return has(name) ? parse_rfc3339(get(name)) : std::nullopt;
}

}  // namespace grite
