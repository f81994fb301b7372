#include <fmt/format.h>

#include "grite/commands/pathspec.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"
#include "grite/commands/task_fields.h"

namespace grite {
namespace {

Reply create_task(Context& context) {
  Create create{.fields = fields_given(context),
                .labels = context.args().all("--label"),
                .blocked_by = blockers_given(context)};
  for (const Glob& glob :
       globs_from_root(context.args().all("--path"), context.cwd(), context.repository().root())) {
    create.paths.push_back(glob.text);
    if (glob.file) create.files.push_back(glob.text);
  }
  const Outcome outcome =
      context.perform(CreateRequest{context.world().random_id<TaskId>(), std::move(create)});
  // A retry is answered with the task that the first try made, whose id is another.
  const Subject& made = outcome.events.at(0).subject;
  return {.data = {{"task", context.encoder().task(context.entry_after(outcome, made))}}};
}

void render_created(const Json& data, Page& page) {
  const Json& task = data.at("task");
  const std::string id = page.short_id(task.at("id"));
  page.line(task_text(page, task, {"Created", Style::good}));
  page.hint(task.at("ready") ? fmt::format("take it with `grite claim {}`", id)
                             : fmt::format("it is not ready yet; `grite task show {}` says why", id));
}

}  // namespace

std::vector<Command> task_create_commands() {
  return {
      {.name = "task create",
       .summary = "Add a task",
       .parameters = {{"--title", Type::word, "TEXT", "What is to be done, in a line", Occurs::once},
                      {"--body", Type::text, "TEXT", "The details"},
                      {"--label", Type::word, "LABEL", "A label", Occurs::any},
                      {"--priority", Type::priority, "0-4", "0 is the most urgent (default: 2)"},
                      {"--blocked-by", Type::task, "ID", "A task that must close first", Occurs::any},
                      {"--parent", Type::task, "ID", "The task that this one is part of"},
                      {"--path", Type::word, "GLOB", "Files to claim with it, from the current directory",
                       Occurs::any},
                      {"--check", Type::text, "NAME", "The check that must pass before it closes"},
                      {"--check-arg", Type::text, "TEXT", "The check's argument, its $1"}},
       .examples = {{"An urgent bug",
                     "grite task create --title \"Fix the softmax tail\" --label bug --priority 0"},
                    {"Work that must wait for it",
                     "grite task create --title \"Tune softmax\" --blocked-by 4f2a91c0"}},
       .returns = "`task`",
       .handler = create_task,
       .render = render_created},
  };
}

}  // namespace grite
