#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace grite {

/// A caller's variables. One process serves many callers, so only a `main` looks at the process's own.
class Environment {
 public:
  Environment() = default;
  /// Each entry is `NAME=value`. Of two with one name, the first counts.
  explicit Environment(std::vector<std::string> entries) : entries_(std::move(entries)) {}

  /// What this process was started with.
  static Environment of_process();

  /// Nothing if the variable is unset. The view lasts until the next change.
  std::optional<std::string_view> find(std::string_view name) const;
  /// Empty if the variable is unset.
  std::string get(std::string_view name) const { return std::string(find(name).value_or("")); }

  void set(std::string_view name, std::string_view value);
  void unset(std::string_view name);

  const std::vector<std::string>& entries() const { return entries_; }

 private:
  std::vector<std::string> entries_;
};

}  // namespace grite
