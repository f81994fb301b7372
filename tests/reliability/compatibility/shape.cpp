#include "tests/reliability/compatibility/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>

namespace grite::test {
namespace {

constexpr const char* kMore = "<more>";
constexpr std::size_t kLongestArray = 3;
constexpr std::size_t kLongestText = 80;

/// Members that a release may reword or measure anew, though two runs agree on them.
bool is_unpromised(const std::string& name) {
  static const std::regex names(
      "message|hint|text|summary|warnings|version|description|instructions|unchecked|plan|findings|left_to_"
      "do|"
      "arch|devices?|.*case|fill_in|commands|untimed|.*_(ms|s|bytes|seconds)");
  return std::regex_match(name, names);
}

Json type_of(const Json& value) {
  return value.is_number_integer() ? "<integer>" : fmt::format("<{}>", value.type_name());
}

class Shaper {
 public:
  explicit Shaper(bool any_numbers) : any_numbers_(any_numbers) {}

  Json shape(const Json& first, const Json& second, const std::string& name) const {
    if (type_of(first) != type_of(second)) return "<any>";
    if (first.is_object()) {
      Json members = Json::object();
      for (const auto& [key, value] : first.items()) {
        if (second.contains(key)) members[key] = shape(value, second.at(key), key);
      }
      return members;
    }
    if (first.is_array()) return elements(first, second, name);
    const bool is_loose = is_unpromised(name) || (any_numbers_ && first.is_number()) ||
                          (first.is_string() && first.get<std::string>().size() > kLongestText);
    return first.is_null() || (first == second && !is_loose) ? first : type_of(first);
  }

 private:
  Json elements(const Json& first, const Json& second, const std::string& name) const {
    const bool is_whole = first.size() == second.size() && first.size() <= kLongestArray &&
                          !is_unpromised(name) && !any_numbers_;
    const std::size_t kept = std::min({first.size(), second.size(), is_whole ? kLongestArray : 1});
    Json list = Json::array();
    for (std::size_t i = 0; i < kept; ++i) list.push_back(shape(first[i], second[i], name));
    if (!is_whole) list.push_back(kMore);
    return list;
  }

  bool any_numbers_;
};

void compare_with_shape(const Json& shape, const Json& actual, const std::string& place,
                        std::vector<std::string>& found) {
  if (shape.is_object() && actual.is_object()) {
    for (const auto& [key, member] : shape.items()) {
      const std::string inner = fmt::format("{}/{}", place, key);
      if (actual.contains(key)) {
        compare_with_shape(member, actual.at(key), inner, found);
      } else {
        found.push_back(inner + " is gone");
      }
    }
  } else if (shape.is_array() && actual.is_array() && !shape.empty() && shape.back() == kMore) {
    for (std::size_t i = 0; i + 1 < shape.size(); ++i) {
      if (std::ranges::none_of(actual, [&](const Json& one) { return departures(shape[i], one).empty(); }))
        found.push_back(fmt::format("{} has nothing like {}", place, shape[i].dump()));
    }
  } else if (shape.is_array() && actual.is_array() && shape.size() == actual.size()) {
    for (std::size_t i = 0; i < shape.size(); ++i)
      compare_with_shape(shape[i], actual[i], fmt::format("{}/{}", place, i), found);
  } else if (shape != "<any>" && shape != type_of(actual) && !(shape == "<number>" && actual.is_number()) &&
             (shape != actual || (shape.is_number_integer() && !actual.is_number_integer()))) {
    found.push_back(fmt::format("{} was {} and is {}", place, shape.dump(), actual.dump()));
  }
}

}  // namespace

Json common_shape(const Json& first, const Json& second, bool any_numbers) {
  return Shaper(any_numbers).shape(first, second, "");
}

std::vector<std::string> departures(const Json& shape, const Json& actual) {
  std::vector<std::string> found;
  compare_with_shape(shape, actual, "", found);
  return found;
}

}  // namespace grite::test
