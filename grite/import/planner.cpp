#include "grite/import/planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <unordered_set>

#include "grite/event/link_types.h"
#include "grite/import/first_import.h"
#include "grite/import/reimport.h"

namespace grite {
namespace {

TaskId task_of(const Record& record) {
  return imported_task_id(record.origin.format, record.origin.id);
}

std::optional<Entry> task_entry(const View& view, const TaskId& task) {
  std::optional<Entry> entry = view.entry(subject_of(task));
  if (entry && !entry->is_task) entry.reset();
  return entry;
}

/// Adds the first events of `records` to `planned`, and returns the records that had any.
std::vector<const Record*> plan_creates(const std::vector<const Record*>& records, Timestamp now,
                                        PlannedImport& planned, Remarks& remarks) {
  std::vector<FirstImport> imports = sign_first_imports(records);
  std::size_t event_count = 0;
  for (const FirstImport& first : imports) event_count += first.events.size();
  planned.plan.imported.reserve(event_count);

  std::vector<const Record*> created;
  for (std::size_t i = 0; i < records.size(); ++i) {
    const Record& record = *records[i];
    auto& [events, fault] = imports[i];
    if (events.empty()) {
      remarks.invalid(record.line, std::move(fault));
      continue;
    }
    if (record.deferred_at(now)) {
      ++planned.report.deferred;
      // What depends on the time cannot be in the events that every clone must agree on.
      if (!record.deferred)
        planned.plan.edits.push_back({events.front().subject, Update{{.deferred = true}}});
    }
    std::ranges::move(events, std::back_inserter(planned.plan.imported));
    created.push_back(&record);
  }
  planned.report.created = std::ssize(created);
  return created;
}

void warn_of_idle_dependencies(const View& view, const std::vector<const Record*>& records,
                               Remarks& remarks) {
  std::unordered_set<std::string_view> planned_ids;
  for (const Record* record : records) planned_ids.insert(record->origin.id);
  for (const Record* record : records) {
    const auto check = [&](const std::string& id) {
      if (planned_ids.contains(id) || task_entry(view, imported_task_id(record->origin.format, id))) return;
      remarks.warn("dependencies on unknown ids, which are kept but block nothing",
                   fmt::format("{} -> {}", record->origin.id, id));
    };
    if (record->parent) check(*record->parent);
    for (const std::string& blocker : record->blocked_by) check(blocker);
    for (const Link& link : record->links) {
      if (link.type != kUrlLink && link.type != kAttachmentLink) check(link.target);
    }
    if (record->stray_dependencies > 0) {
      remarks.warn("records that depend on themselves or list another's dependency, which has no effect",
                   record->origin.id);
    }
  }
}

}  // namespace

std::vector<Record> newest_records(std::vector<Record> records, Remarks& remarks) {
  std::unordered_map<std::string, std::size_t> places;
  std::size_t count = 0;
  for (Record& record : records) {
    const auto [place, fresh] = places.try_emplace(record.origin.id, count);
    Record& kept = records[place->second];
    if (fresh) {
      ++count;
    } else {
      remarks.warn("duplicate ids, of which the newer record is used",
                   fmt::format("{} (lines {} and {})", record.origin.id, kept.line, record.line));
      if (record.origin.updated < kept.origin.updated) continue;
    }
    if (&kept != &record) kept = std::move(record);
  }
  records.resize(count);
  return records;
}

PlannedImport plan_import(const View& view, const std::vector<Record>& records, const Format& format,
                          Timestamp now, Remarks& remarks) {
  PlannedImport planned;
  std::vector<const Record*> fresh;
  std::vector<const Record*> changed;
  for (const Record& record : records) {
    const std::optional<Entry> entry = task_entry(view, task_of(record));
    if (!entry) {
      fresh.push_back(&record);
      continue;
    }
    std::vector<Payload> edits = reimport_edits(view, *entry, record, format, now, remarks);
    ++(edits.empty() ? planned.report.unchanged : planned.report.updated);
    if (!edits.empty()) changed.push_back(&record);
    for (Payload& edit : edits) planned.plan.edits.push_back({entry->subject, std::move(edit)});
  }
  std::ranges::copy(plan_creates(fresh, now, planned, remarks), std::back_inserter(changed));
  warn_of_idle_dependencies(view, changed, remarks);
  for (const Record* record : changed) {
    if (!record->custom_status.empty()) {
      remarks.warn("unknown statuses, taken as open and deferred",
                   fmt::format("{} ({})", record->origin.id, record->custom_status));
    }
    if (!record->closed && (record->parent || !record->blocked_by.empty()))
      planned.waiting.push_back(task_of(*record));
  }
  return planned;
}

}  // namespace grite
