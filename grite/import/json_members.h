#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/base/time.h"
#include "grite/import/json_passages.h"

namespace grite {

/// The members of an object, by type. One that is null is as good as absent.
/// One of another type throws Error (bad input) that names it.
class Members {
 public:
  Members(const SortedJson& object, std::string_view what) : object_(object) {
    if (!object.is_object()) throw Error(Exit::bad_input, fmt::format("{} is not a JSON object", what));
  }

  const SortedJson* find(const char* key) const {
    const auto member = object_.find(key);
    return member == object_.end() || member->is_null() ? nullptr : &*member;
  }

  std::string text(const char* key) const {
    const SortedJson* value = find(key);
    if (value != nullptr && !value->is_string()) refuse(key, "a string");
    return value != nullptr ? value->get<std::string>() : "";
  }

  /// An id or a name: a string without the space around it, or a whole number.
  std::string name(const char* key, std::string_view otherwise = {}) const {
    const SortedJson* value = find(key);
    if (value != nullptr && value->is_number_integer()) return value->dump();
    const std::string whole = text(key);
    return std::string(trim(whole).empty() ? otherwise : trim(whole));
  }

  /// A keyword, in lower case and with dashes for underscores.
  std::string word(const char* key, std::string_view otherwise = {}) const {
    std::string spelled = ascii_lower(name(key, otherwise));
    std::replace(spelled.begin(), spelled.end(), '_', '-');
    return spelled;
  }

  std::optional<bool> flag(const char* key) const {
    const SortedJson* value = find(key);
    if (value == nullptr) return std::nullopt;
    if (value->is_boolean()) return value->get<bool>();
    const std::string spelled = value->is_string() ? word(key) : value->dump();
    if (spelled == "true" || spelled == "1") return true;
    if (spelled == "false" || spelled == "0" || spelled.empty()) return false;
    refuse(key, "true or false");
  }

  std::optional<Timestamp> time(const char* key) const {
    const std::string spelled = name(key);
    // Go writes a time that was never set as the year 1.
    if (spelled.empty() || spelled.starts_with("0001-01-01")) return std::nullopt;
    const auto parsed = parse_rfc3339(spelled);
    if (!parsed || *parsed < Timestamp{}) refuse(key, "a time since 1970, such as 2026-01-31T09:30:00Z");
    return parsed;
  }

  const SortedJson::array_t& list(const char* key) const {
    static const SortedJson::array_t none;
    const SortedJson* value = find(key);
    if (value != nullptr && !value->is_array()) refuse(key, "a list");
    return value != nullptr ? value->get_ref<const SortedJson::array_t&>() : none;
  }

  std::vector<std::string> names(const char* key) const {
    std::vector<std::string> found;
    for (const SortedJson& element : list(key)) {
      if (!element.is_string()) refuse(key, "a list of strings");
      const std::string_view spelled = trim(element.get_ref<const std::string&>());
      if (!spelled.empty()) found.emplace_back(spelled);
    }
    return found;
  }

  [[noreturn]] void refuse(const char* key, std::string_view expected) const {
    constexpr std::size_t kQuoted = 40;
    std::string value = object_.at(key).dump(-1, ' ', true);
    if (value.size() > kQuoted) value = value.substr(0, kQuoted) + "...";
    throw Error(Exit::bad_input, fmt::format("`{}` is {}, but must be {}", key, value, expected));
  }

 private:
  const SortedJson& object_;
};

}  // namespace grite
