#include "grite/commands/series.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/error.h"
#include "grite/commands/envelope.h"
#include "grite/event/names.h"

namespace grite {

Series task_series(TaskFilter filter, std::function<Json(const Entry&)> encode_task) {
  return {"tasks", [filter = std::move(filter), encode_task = std::move(encode_task)](const View& view,
                                                                                      const Emit& emit) {
            view.each_task(filter, [&](const Entry& entry) {
              emit(encode_task(entry));
              return true;
            });
          }};
}

Series event_series(EventFilter filter, std::function<Json(const Event&)> encode_event) {
  return {"events", [filter = std::move(filter), encode_event = std::move(encode_event)](const View& view,
                                                                                         const Emit& emit) {
            view.each_event(filter, [&](const Event& event) { emit(encode_event(event)); });
          }};
}

Document json_lines(Series series) {
  return [series = std::move(series)](const View& view, Output& output) {
    series.rows(view, [&](const Json& row) {
      output.write(to_text(row));
      output.write("\n");
    });
  };
}

std::vector<std::string> kinds_given(const Arguments& args) {
  std::vector<std::string> kinds = args.all(kKindFilter.name);
  for (const std::string& kind : kinds) {
    if (std::ranges::count(kKindNames, kind) > 0) continue;
    throw Error(Exit::bad_input, fmt::format("--kind cannot be \"{}\"", kind),
                fmt::format("give one of {}", fmt::join(kKindNames, ", ")));
  }
  return kinds;
}

}  // namespace grite
