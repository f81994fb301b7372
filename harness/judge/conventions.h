#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/json_fwd.h"

// How a repair is written down in the log and on its branch.

namespace grite::harness {

/// Every repair task has it, beside its run's label.
constexpr std::string_view kRepairLabel = "repair";

/// The built-in checks. Their argument is `BASE:PATH`; that of a user's check is `PATH`.
constexpr std::string_view kOracleCheck = "grite/oracle";
constexpr std::string_view kFasterCheck = "grite/faster";
/// The variable that names the judge's back end: `auto`, `gpu` or `cpu`.
constexpr std::string_view kBackendVariable = "GRITE_BACKEND";

/// The trailers of a fix's commit.
constexpr std::string_view kTaskTrailer = "Grite-Task";
constexpr std::string_view kVerificationTrailer = "Grite-Verification";

bool is_built_in(std::string_view check);

/// A file as it was surveyed.
struct Original {
  /// A commit's full id.
  std::string base;
  /// From the repository's root.
  std::string path;
  /// The further files that its fix may change, in order. Only the task of a family has any.
  std::vector<std::string> others;

  /// `path` and `others`.
  std::vector<std::string> paths() const;
  bool operator==(const Original&) const = default;
};

/// The bytes of files, by their paths from the repository's root.
using Texts = std::map<std::string, std::string>;
/// Overwrites the files, which must exist and be no symbolic links. Throws Error.
void write_texts(const std::filesystem::path& root, const Texts& texts);

std::string check_argument(std::string_view check, const Original& original);
/// `BASE:PATH`. Nothing unless BASE is a full id and PATH is relative, with no empty, `.` or `..` part.
std::optional<Original> parse_original(std::string_view argument);

/// The arguments of `grite` that create a repair task. Its body is `report` and then a line `Base: BASE`,
/// which is how the task of a user's check knows its base.
std::vector<std::string> create_arguments(const Original& original, std::string_view check,
                                          std::string_view run_label, std::string_view title,
                                          std::string_view report);

/// A task as it was created: anyone may update its check or its body afterwards.
struct RepairTask {
  std::string id;
  Original original;
  std::string check;
  std::string argument;
  std::string report;
  std::vector<std::string> labels;

  /// As it is now.
  bool closed = false;
  bool submitted = false;
  /// Its check or the check's argument is no longer what it was created with.
  bool check_changed = false;
};

/// From the `data` of `grite task show`. Nothing for a task that `create_arguments` did not make.
std::optional<RepairTask> read_repair_task(const Json& shown);

/// The case in the last replay command of a task's report, or empty.
std::string last_case_in(std::string_view report);

/// The words after a kernel's path that open its part of a task's report.
constexpr std::string_view kFailsTheOracle = " fails the oracle";
/// The case in that part's replay command, which may be empty. Nothing if the report has no such part.
std::optional<std::string> reported_case(std::string_view report, std::string_view kernel);

/// The whole message of a fix's commit.
std::string fix_message(std::string_view subject, std::string_view task, std::string_view verification);

}  // namespace grite::harness
