#include "grite/commands/task_fields.h"

#include <fmt/format.h>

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

std::string path_from_root(const std::string& glob, const std::filesystem::path& cwd,
                           const std::filesystem::path& root) {
  std::filesystem::path relative = (cwd / glob).lexically_normal().lexically_relative(root);
  const auto is_outside = [&] { return relative.empty() || *relative.begin() == ".."; };
  // It may yet lead into the repository through a symbolic link.
  if (is_outside()) relative = std::filesystem::relative(cwd / glob, root);
  if (is_outside()) {
    throw Error(Exit::bad_input, fmt::format("{} is outside the repository at {}", glob, root.string()),
                "a path is relative to the current directory, as in git");
  }
  std::string text = relative.generic_string();
  if (text.ends_with('/')) text.pop_back();
  return text == "." ? "**" : text;
}

}  // namespace grite
