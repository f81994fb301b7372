#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "grite/host/repository.h"
#include "grite/os/file.h"

namespace grite {

constexpr std::string_view kProjectFile = ".griteconfig";

/// One line of git's configuration. In the key, the section and the last part are in lower case.
struct ConfigEntry {
  std::string key;
  std::string value;
};

/// The value that counts for `key`, which may be spelled in any case that git accepts.
std::optional<std::string> last_value(const std::vector<ConfigEntry>& entries, std::string_view key);
std::vector<std::string> all_values(const std::vector<ConfigEntry>& entries, std::string_view key);

/// Git config and the work tree's `.griteconfig`, as they stood at one moment.
struct Config {
  std::vector<ConfigEntry> git;
  std::vector<ConfigEntry> project;
  /// The files and variables that the entries came from or could have come from.
  std::vector<std::pair<std::filesystem::path, FileStamp>> files;
  std::vector<std::string> variables;

  bool still_current(const Environment& env) const;
};

/// Runs git once. Throws Error (bad input) if git cannot parse a file.
Config read_config(const Repository& repository, const Environment& env);

/// `.griteconfig` as committed at `ref`. Empty if there is none.
std::vector<ConfigEntry> read_committed_config(const Repository& repository, const Environment& env,
                                               const std::string& ref);

}  // namespace grite
