#include "grite/commands/task_fields.h"

#include <algorithm>

namespace grite {

Fields fields_given(Context& context) {
  const Arguments& args = context.args();
  Fields fields{.title = args.text("--title"),
                .body = args.text("--body"),
                .priority = args.priority("--priority"),
                .check = args.text("--check"),
                .check_arg = args.text("--check-arg")};
  if (const auto parent = args.text("--parent")) {
    fields.parent.emplace(parent->empty() ? std::nullopt : std::optional(context.resolve(*parent)));
  }
  return fields;
}

std::vector<TaskId> blockers_given(Context& context) {
  std::vector<TaskId> blockers;
  for (const std::string& name : context.args().all("--blocked-by")) {
    const TaskId blocker = context.resolve(name);
    if (std::ranges::count(blockers, blocker) == 0) blockers.push_back(blocker);
  }
  return blockers;
}

}  // namespace grite
