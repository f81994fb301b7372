#include "grite/os/environment.h"

#include <unistd.h>

namespace grite {
namespace {

bool entry_has_name(std::string_view entry, std::string_view name) {
  return entry.size() > name.size() && entry[name.size()] == '=' && entry.starts_with(name);
}

}  // namespace

Environment Environment::of_process() {
  Environment env;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    env.entries_.emplace_back(*entry);
  return env;
}

std::optional<std::string_view> Environment::find(std::string_view name) const {
  for (const std::string_view entry : entries_) {
    if (entry_has_name(entry, name)) return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

void Environment::set(std::string_view name, std::string_view value) {
  std::string entry = std::string(name).append("=").append(value);
  unset(name);
  entries_.push_back(std::move(entry));
}

void Environment::unset(std::string_view name) {
  std::erase_if(entries_, [&](const std::string& entry) { return entry_has_name(entry, name); });
}

}  // namespace grite
