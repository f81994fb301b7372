#include <fmt/format.h>

#include "grite/commands/pathspec.h"
#include "grite/commands/refusal.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"
#include "grite/commands/task_fields.h"

namespace grite {
namespace {

/// Tells of the tasks that say nearly the same as the new one, and returns them.
Json warn_of_similar(Context& context, const Entry& made) {
  constexpr int kAlikePercent = 80;
  constexpr std::size_t kMostSimilar = 3;
  const Encoder encoder = context.encoder();
  Json similar = Json::array();
  context.engine().read([&](const View& view) {
    similar.clear();
    for (const Entry& other : view.titled_like(made.task.title, kAlikePercent)) {
      if (other.subject == made.subject || similar.size() == kMostSimilar) continue;
      similar.push_back(encoder.task_summary(other));
      context.warn(fmt::format("this may be a duplicate of {} \"{}\", which is {}",
                               short_id(view, other.subject), other.task.title,
                               similar.back().at("status").get<std::string>()));
    }
  });
  return similar;
}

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
  const Entry made = context.entry_after(outcome, outcome.events.at(0).subject);
  return {.data = {{"task", context.encoder().task(made)}, {"similar", warn_of_similar(context, made)}}};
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
       .description = "It warns if another task, open or closed, has nearly the same title.",
       .parameters = {{"--title", Type::word, "TEXT", "What is to be done, in a line", Occurs::once},
                      {"--body", Type::text, "TEXT", "The details"},
                      kBodyFile,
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
       .returns = "`task`, and `similar`: up to three tasks with nearly its title",
       .handler = create_task,
       .render = render_created},
  };
}

}  // namespace grite
