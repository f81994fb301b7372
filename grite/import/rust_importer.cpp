#include "grite/import/rust_importer.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/import/rust_export.h"
#include "grite/import/rust_fold.h"
#include "grite/import/rust_log.h"
#include "grite/import/source_git.h"

namespace grite {
namespace {

std::optional<Repository> rust_repository(const RustSource& source, const Environment& env) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(source.folder, ignored)) return std::nullopt;
  std::optional<Repository> found = find_repository(source.folder, env);
  const auto is = [&](const std::filesystem::path& path) { return equivalent(source.folder, path, ignored); };
  if (found && !is(found->root()) && !is(found->git_dir) && !is(source.cwd)) found.reset();
  return found;
}

std::optional<std::string> rust_log_tip(const Repository& repository, const Environment& env) {
  const ProcessResult result =
      git(repository, env, {"rev-parse", "--verify", "-q", std::string(kRustLogRef)});
  return result.ok() ? std::optional<std::string>(trim(result.out)) : std::nullopt;
}

RustLog rust_log_of(const RustSource& source) {
  const Environment env = neutral_environment(source.env);
  const std::optional<Repository> repository = rust_repository(source, env);
  if (!repository) {
    throw Error(Exit::bad_input,
                fmt::format("{} is not the root of a git repository", to_utf8(source.folder.string())),
                "name a clone that the Rust grite has used, or the file of its JSON export");
  }
  const std::optional<std::string> tip = rust_log_tip(*repository, env);
  if (!tip) {
    throw Error(Exit::bad_input,
                fmt::format("{} has no {}", to_utf8(repository->root().string()), kRustLogRef),
                fmt::format("a clone does not bring it; run `git fetch origin {0}:{0}` there", kRustLogRef));
  }
  return read_rust_log(*repository, env, *tip);
}

std::string describe_rust_fault(const RustLog& log, const RustLogFault& fault) {
  return fmt::format("commit {}{}: {}", log.commits[fault.place - 1],
                     fault.file.empty() ? "" : ", file " + fault.file, fault.cause);
}

void refuse_rust_faults(const RustLog& log) {
  if (log.faults.empty()) return;
  const RustLogFault& first = log.faults.front();
  const Json details = {{"commit", log.commits[first.place - 1]},
                        {"file", first.file.empty() ? Json() : Json(first.file)}};
  throw Error(Exit::bad_input, fmt::format("{}, {}", kRustLogRef, describe_rust_fault(log, first)),
              "nothing was imported; import from another clone, or the rest with --skip-invalid",
              std::make_shared<const Json>(details));
}

void report_rust_faults(const RustLog& log, ImportReport& report) {
  constexpr std::size_t kFaultsShown = 50;
  for (const RustLogFault& fault : log.faults) {
    if (report.skipped.size() < kFaultsShown)
      report.warnings.push_back("skipped in " + describe_rust_fault(log, fault));
    report.skipped.push_back(fault.place);
  }
  if (log.faults.size() > kFaultsShown)
    report.warnings.push_back(fmt::format("skipped {} more", log.faults.size() - kFaultsShown));
  std::ranges::sort(report.skipped);
}

}  // namespace

bool has_rust_log(const RustSource& source) {
  const Environment env = neutral_environment(source.env);
  const std::optional<Repository> repository = rust_repository(source, env);
  return repository && rust_log_tip(*repository, env);
}

bool is_rust_log_source(const RustSource& source, std::string_view format) {
  std::error_code ignored;
  return format.empty() ? has_rust_log(source) : format == kRustGrite && is_directory(source.folder, ignored);
}

ImportReport import_rust_log(Engine& engine, Caller& caller, const RustSource& source, bool skip_invalid,
                             Timestamp now, bool allow_secret) {
  const ImportOptions options{.file_name = std::string(kRustLogRef),
                              .format = std::string(kRustGrite),
                              .skip_invalid = skip_invalid,
                              .allow_secret = allow_secret};
  RustLog log = rust_log_of(source);
  Remarks remarks(options);
  const std::vector<Record> records =
      fold_rust_events(std::move(log.events), remarks, [&](std::int64_t place, std::string cause) {
        log.faults.push_back({.place = place, .cause = std::move(cause)});
      });
  if (!skip_invalid) refuse_rust_faults(log);
  ImportReport report = import_records(engine, caller, records, kRustFormat, options, remarks, now);
  report_rust_faults(log, report);
  return report;
}

}  // namespace grite
