#include <set>

#include "grite/commands/claiming.h"
#include "grite/commands/handover.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/series.h"
#include "grite/commands/table.h"
#include "grite/commands/task_page.h"

namespace grite {
namespace {

TaskFilter task_filter(const Arguments& args, Timestamp now) {
  TaskFilter filter{
      .labels = args.all("--label"), .search = args.get("--search"), .limit = args.count("--limit")};
  if (args.get("--state") == "closed") filter.which = TaskFilter::Which::closed;
  if (args.get("--state") == "all") filter.which = TaskFilter::Which::all;
  if (args.has("--ready")) filter.ready_at = now;
  return filter;
}

Reply list_tasks(Context& context) {
  const Encoder encoder = context.encoder();
  return {.series = {task_series(task_filter(context.args(), encoder.now()),
                                 [encoder](const Entry& entry) { return encoder.task(entry); })}};
}

void render_task_row(const Json& task, Page& page) {
  const int priority = task.at("priority");
  const std::string labels = listed(task.at("labels"));
  page.row({{{page.short_id(task.at("id")), Style::id}},
            {{listed(task.at("aliases")), Style::dim}},
            {{"P" + std::to_string(priority), priority == 0 ? Style::bad : Style::plain}},
            status_text(task),
            {{task.at("title")}, {labels.empty() ? "" : " [" + labels + "]", Style::dim}}});
}

void render_list_end(const Json& /*data*/, Page& page) {
  if (page.rows() > 0) return;
  page.line({{"No task matches."}});
  page.hint("`--state all` includes closed tasks; `grite task create --title TITLE` adds one");
}

Json summaries(const View& view, const Encoder& encoder, const std::vector<TaskId>& tasks) {
  Json json = Json::array();
  for (const TaskId& task : tasks) {
    const auto entry = view.entry(subject_of(task));
    if (entry && entry->is_task) json.push_back(encoder.task_summary(*entry));
  }
  return json;
}

void add_history(const View& view, const Subject& subject, Json& data) {
  Json events = Json::array();
  Json comments = Json::array();
  std::set<std::string> keys;
  view.each_event({.subject = subject}, [&](const Event& event) {
    events.push_back(encode(event));
    const auto* comment = event.as<Comment>();
    if (comment == nullptr || (!comment->key.empty() && !keys.insert(comment->key).second)) return;
    comments.push_back({{"event_id", event.id.hex()},
                        {"author", comment->author.empty() ? event.actor.name : comment->author},
                        {"ts", unix_ms(comment->written.value_or(event.ts))},
                        {"body", comment->body}});
  });
  data["comments"] = std::move(comments);
  data["events"] = std::move(events);
}

Reply show_task(Context& context) {
  const TaskId id = context.task();
  const Encoder encoder = context.encoder();
  Json data;
  Entry entry;
  context.engine().read([&](const View& view) {
    entry = view.entry(subject_of(id)).value();
    const Json parents = entry.task.parent ? summaries(view, encoder, {*entry.task.parent}) : Json::array();
    data = {{"task", encoder.full_task(entry)},
            {"parent", parents.empty() ? Json() : parents.front()},
            {"blockers", summaries(view, encoder, entry.task.blocked_by)},
            {"children", summaries(view, encoder, view.children(id))},
            {"dependents", summaries(view, encoder, view.dependents(id))}};
    add_history(view, entry.subject, data);
  });
  data["handover"] = handover(context, entry);
  return {.data = std::move(data)};
}

}  // namespace

std::vector<Command> task_query_commands() {
  return {
      {.name = "task list",
       .summary = "List tasks, the most urgent first",
       .parameters = {{"--state", Type::choice, "open|closed|all", "Which tasks (default: open)"},
                      {"--ready", Type::flag, "", "Only those that can be claimed now"},
                      {"--label", Type::word, "LABEL", "Only those that have this label", Occurs::any},
                      {"--search", Type::text, "TEXT",
                       "Only those with all these words in the title, body or aliases"},
                      {"--limit", Type::count, "N", "Only the first N (default: all)"}},
       .examples = {{"What could be started now", "grite task list --ready --limit 20"},
                    {"Has this been done before?", "grite task list --state all --search \"softmax tail\""}},
       .returns = "`tasks`",
       .handler = list_tasks,
       .render = render_list_end,
       .render_row = render_task_row},
      {.name = "task show",
       .summary = "Show a task with its comments, related tasks and history",
       .parameters = {kTaskId},
       .examples = {{"By a prefix of its id", "grite task show 4f2a"},
                    {"By its id before an import", "grite task show bd-12"}},
       .returns = "`task`, `handover`, `events`, `comments` (`event_id`, `author`, `ts`, `body`), and "
                  "`parent`, `blockers`, `children` and `dependents` (each task with `id`, `aliases`, "
                  "`title`, `state`, `status`)",
       .handler = show_task,
       .render = render_task_page},
  };
}

}  // namespace grite
