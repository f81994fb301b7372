#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/commands/envelope.h"
#include "grite/commands/export_formats.h"
#include "grite/commands/issue_json.h"

namespace grite {

void write_rust_export(const View& view, Timestamp now, std::optional<Timestamp> since, Output& output) {
  std::vector<TaskId> tasks;
  view.each_task({.which = TaskFilter::Which::all}, [&](const Entry& entry) {
    tasks.push_back(entry.task.id);
    return true;
  });
  std::ranges::sort(tasks);

  output.write(R"({"issues":[)");
  for (const TaskId& task : tasks) {
    if (task != tasks.front()) output.write(",");
    output.write(to_text(encode_issue(view.entry(subject_of(task)).value())));
  }
  output.write(R"(],"events":[)");
  std::int64_t count = 0;
  for (const TaskId& task : tasks) {
    for (const Json& event : encode_issue_events(view, task)) {
      if (since && event.at("ts_unix_ms") < unix_ms(*since)) continue;
      output.write((count++ > 0 ? "," : "") + to_text(event));
    }
  }
  const Json meta = {{"schema_version", 1},
                     {"generated_ts", unix_ms(now)},
                     {"wal_head", view.commit() ? Json(view.commit()->hex()) : Json()},
                     {"event_count", count}};
  output.write(R"(],"meta":)" + to_text(meta) + "}\n");
}

}  // namespace grite
