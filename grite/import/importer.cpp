#include "grite/import/importer.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/import/decoding.h"
#include "grite/import/plain_record.h"
#include "grite/import/planner.h"
#include "grite/import/record_secrets.h"
#include "grite/import/source.h"
#include "grite/import/summary.h"
#include "grite/state/cycles.h"

namespace grite {
namespace {

std::string describe_cycle(const View& view, const std::vector<TaskId>& cycle) {
  constexpr std::size_t kTasksShown = 8;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(cycle.size(), kTasksShown); ++i) {
    const std::optional<Entry> entry = view.entry(subject_of(cycle[i]));
    names.push_back(entry && !entry->task.aliases.empty() ? entry->task.aliases.front() : cycle[i].brief());
  }
  names.push_back(cycle.size() > kTasksShown ? "..." : names.front());
  return fmt::format("{}", fmt::join(names, " -> "));
}

void warn_of_cycles(Engine& engine, const std::vector<TaskId>& starts, Remarks& remarks) {
  if (starts.empty()) return;
  std::vector<std::string> cycles;
  engine.read([&](const View& view) {
    cycles.clear();
    for (const auto& cycle : find_cycles(view, starts, false)) cycles.push_back(describe_cycle(view, cycle));
  });
  for (std::string& cycle : cycles) {
    remarks.warn("dependency cycles, which `grite task dep remove` can break", std::move(cycle));
  }
}

std::vector<Record> records_in(Engine& engine, const Format& format, std::string_view text,
                               Remarks& remarks) {
  if (!format.plain) return newest_records(format.read(text, remarks), remarks);
  std::vector<Record> records = newest_records(settle_plain(format.read(text, remarks), remarks), remarks);
  std::vector<KnownRecord> known;
  engine.read([&](const View& view) { known = known_records(view, format.name); });
  place_in_sources(records, known, remarks);
  for (std::int64_t place = 0; Record & record : records) {
    seal_plain(record);
    // Older tasks are handed out first, so this keeps the order of a list that has no dates.
    if (record.created == Timestamp{}) record.created = from_unix_ms(place++);
  }
  return records;
}

}  // namespace

ImportReport import_file(Engine& engine, Caller& caller, std::string_view bytes, const ImportOptions& options,
                         Timestamp now) {
  if (bytes.size() > kImportLimit) {
    throw Error(Exit::bad_input,
                fmt::format("{} is larger than {} MiB", options.file_name, kImportLimit >> 20),
                "split it, and import the parts in any order");
  }
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw Error(
        Exit::bad_input,
        fmt::format("{} is a workbook (.xlsx, .xls or .ods) or an archive, not text", options.file_name),
        "save the sheet as CSV UTF-8, and import that");
  }
  Remarks on_file(options);
  const std::string text = decode_text(bytes, on_file);
  const Format& format = choose_format(options, text);
  std::vector<Record> records = records_in(engine, format, text, on_file);
  return import_records(engine, caller, std::move(records), format, options, on_file, now);
}

ImportReport import_records(Engine& engine, Caller& caller, std::vector<Record> records, const Format& format,
                            const ImportOptions& options, Remarks on_file, Timestamp now) {
  if (!options.allow_secret) drop_records_with_secrets(records, on_file);
  // The log is shared, and the folders of this machine are nobody else's business.
  const std::string file = to_utf8(std::filesystem::path(options.file_name).filename().string());
  PlannedImport planned;
  Remarks remarks = on_file;
  engine.import(caller, [&](const View& view) {
    remarks = on_file;  // The engine plans again after it has rebuilt a damaged view.
    planned = plan_import(view, records, format, now, remarks);
    planned.report.format = format.name;
    if (planned.report.created + planned.report.updated > 0) {
      planned.plan.edits.push_back({subject_of(caller.signer->actor().id),
                                    import_summary(planned.plan.imported, planned.report, file)});
    }
    return std::move(planned.plan);
  });
  warn_of_cycles(engine, planned.waiting, remarks);

  ImportReport report = std::move(planned.report);
  remarks.report_to(report);
  if (records.empty()) report.warnings.push_back(fmt::format("{} holds no task", options.file_name));
  return report;
}

}  // namespace grite
