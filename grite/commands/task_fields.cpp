#include "grite/commands/task_fields.h"

#include <unordered_set>

#include "grite/base/text.h"
#include "grite/commands/files.h"
#include "grite/import/decoding.h"

namespace grite {

std::optional<std::string> body_given(Context& context) {
  const auto name = context.args().text(kBodyFile.name);
  if (!name) return context.args().text("--body");
  if (context.args().has("--body"))
    throw Error(Exit::bad_input, "--body and --body-file both give the text", "leave out one of them");
  context.need_own_process();

  const ImportOptions source{.file_name = *name == "-" ? "standard input" : to_utf8(*name)};
  Remarks remarks(source);
  // UTF-32 takes up to four times the room. The rule holds the text to its limit.
  std::string text = decode_text(read_argument_file(context, *name, 4 * limits::kBody), remarks);
  ImportReport report;
  remarks.report_to(report);
  for (std::string& warning : report.warnings) context.warn(std::move(warning));
  text.erase(text.find_last_not_of('\n') + 1);
  return text;
}

Fields fields_given(Context& context) {
  const Arguments& args = context.args();
  Fields fields{.title = args.text("--title"),
                .body = body_given(context),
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
  std::unordered_set<TaskId> named;
  for (const std::string& name : context.args().all("--blocked-by")) {
    const TaskId blocker = context.resolve(name);
    if (named.insert(blocker).second) blockers.push_back(blocker);
  }
  return blockers;
}

}  // namespace grite
