#pragma once

#include <vector>

#include "grite/import/format.h"

namespace grite {

struct PlannedImport {
  /// Without the `import` event.
  ImportPlan plan;
  /// The counts.
  ImportReport report;
  /// The open tasks that the plan makes or changes and that wait for others: where a new cycle must pass.
  std::vector<TaskId> waiting;
};

/// One record for each id: the newest, and of equally new ones the last.
std::vector<Record> newest_records(std::vector<Record> records, Remarks& remarks);

/// What `records`, whose ids differ, add to the log that `view` shows.
PlannedImport plan_import(const View& view, const std::vector<Record>& records, const Format& format,
                          Timestamp now, Remarks& remarks);

}  // namespace grite
