#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/time.h"
#include "grite/commands/command.h"

namespace grite {

/// The values given for a command's parameters, by the parameter's name. Each is sound for its type.
class Arguments {
 public:
  /// Throws Error (bad input) if `value` is not of the parameter's type, or is one too many.
  void add(const Parameter& parameter, std::string value);

  bool has(std::string_view name) const { return values_.contains(name); }
  /// In the order given.
  std::vector<std::string> all(std::string_view name) const;

  // Each gives the last value, or nothing if there was none.
  std::optional<std::string> text(std::string_view name) const;
  std::optional<std::int64_t> count(std::string_view name) const;
  std::optional<int> priority(std::string_view name) const;
  std::optional<Duration> duration(std::string_view name) const;
  std::optional<Timestamp> moment(std::string_view name, Timestamp now) const;

  /// Empty if there was none.
  std::string get(std::string_view name) const { return text(name).value_or(""); }

 private:
  /// The keys point into the table.
  std::map<std::string_view, std::vector<std::string>> values_;
};

}  // namespace grite
