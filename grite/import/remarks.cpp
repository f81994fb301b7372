#include "grite/import/remarks.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/base/error.h"

namespace grite {
namespace {

constexpr std::size_t kExamplesShown = 5;
constexpr std::size_t kSkippedShown = 50;

}  // namespace

void Remarks::invalid(std::int64_t line, std::string reason) {
  if (!options_->skip_invalid) {
    refuse(line, reason, "nothing was imported; mend the line, or import the others with --skip-invalid");
  }
  skipped_.push_back({line, std::move(reason)});
}

void Remarks::refuse(std::int64_t line, std::string_view reason, std::string hint) const {
  throw Error(Exit::bad_input, fmt::format("{}, line {}: {}", options_->file_name, line, reason),
              std::move(hint), std::make_shared<const Json>(Json{{"line", line}}));
}

void Remarks::warn(std::string_view kind, std::string example) {
  auto warning = std::ranges::find(warnings_, kind, &Warning::kind);
  if (warning == warnings_.end()) warning = warnings_.insert(warning, {.kind = std::string(kind)});
  if (warning->count++ < kExamplesShown) warning->examples.push_back(std::move(example));
}

void Remarks::report_to(ImportReport& report) const {
  std::vector<Skipped> skipped = skipped_;
  std::ranges::sort(skipped, {}, &Skipped::line);
  for (const auto& [line, reason] : skipped) {
    if (report.skipped.size() < kSkippedShown) {
      report.warnings.push_back(fmt::format("skipped line {}: {}", line, reason));
    }
    report.skipped.push_back(line);
  }
  if (skipped.size() > kSkippedShown) {
    report.warnings.push_back(
        fmt::format("skipped {} more lines; --json lists their numbers", skipped.size() - kSkippedShown));
  }
  for (const auto& [kind, count, examples] : warnings_) {
    const std::string more =
        count > examples.size() ? fmt::format(" and {} more", count - examples.size()) : "";
    report.warnings.push_back(fmt::format("{} ({}): {}{}", kind, count, fmt::join(examples, ", "), more));
  }
}

}  // namespace grite
