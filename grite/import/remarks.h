#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "grite/import/importer.h"

namespace grite {

/// What an import has to say about its file: the lines that it could not use, and warnings, each kind once.
class Remarks {
 public:
  explicit Remarks(const ImportOptions& options) : options_(&options) {}

  const ImportOptions& options() const { return *options_; }

  /// Throws Error (bad input) that names the line, unless invalid lines are to be skipped.
  void invalid(std::int64_t line, std::string reason);
  /// Throws Error (bad input) that names the line, whatever the options.
  [[noreturn]] void refuse(std::int64_t line, std::string_view reason, std::string hint) const;
  /// Counts one more case of `kind`. The first few examples are shown.
  void warn(std::string_view kind, std::string example);

  /// Fills in `skipped` and `warnings`.
  void report_to(ImportReport& report) const;

 private:
  struct Skipped {
    std::int64_t line = 0;
    std::string reason;
  };
  struct Warning {
    std::string kind;
    std::size_t count = 0;
    std::vector<std::string> examples;
  };

  const ImportOptions* options_;
  std::vector<Skipped> skipped_;
  std::vector<Warning> warnings_;
};

}  // namespace grite
