#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "grite/commands/context.h"

namespace grite {

inline constexpr Parameter kOutFolder = {"--out", Type::file, "DIR",
                                         "Write the tables, charts and logs into this folder"};

/// Where `--out` says. It is made at once, so that a bad name costs no run.
class ResultsFolder {
 public:
  /// Throws Error (bad input) if the folder cannot be made or written.
  explicit ResultsFolder(const Context& context);

  bool wanted() const { return dir_.has_value(); }
  /// Replaces the file in one step. `name` may have folders. Does nothing without `--out`.
  void write(const std::filesystem::path& name, std::string_view text) const;

 private:
  std::optional<std::filesystem::path> dir_;
};

}  // namespace grite
