#include "grite/commands/claiming.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"
#include "grite/commands/task_fields.h"

namespace grite {
namespace {

Reply change_task(Context& context, const TaskId& task, const Request& request) {
  const Outcome outcome = context.perform(request);
  return {.data = {{"task", context.encoder().task(context.entry_after(outcome, subject_of(task)))},
                   {"changed", !outcome.events.empty()}}};
}

Reply edit_task(Context& context, Payload edit) {
  const TaskId task = context.task();
  return change_task(context, task, EditRequest{task, std::move(edit)});
}

Reply update_task(Context& context) {
  Fields fields = fields_given(context);
  if (fields == Fields{}) {
    throw Error(Exit::bad_input, "`grite task update` was given nothing to change",
                "give --title, --body, --priority, --parent, --check or --check-arg");
  }
  return edit_task(context, Update{std::move(fields)});
}

Reply comment_on_task(Context& context) {
  const auto body = body_given(context);
  if (!body)
    throw Error(Exit::bad_input, "`grite task comment` needs --body",
                "give --body TEXT, or --body-file FILE");
  return edit_task(context, Comment{.body = *body});
}

Reply reopen_task(Context& context) {
  const TaskId task = context.task();
  return change_task(context, task, ReopenRequest{task});
}

void render_change(const Json& data, Page& page, const char* verb) {
  const Json& task = data.at("task");
  Text text =
      task_text(page, task, data.at("changed") ? Span{verb, Style::good} : Span{"Nothing to change in"});
  text.push_back({" - ", Style::dim});
  std::ranges::move(status_text(task), std::back_inserter(text));
  page.line(text);
}

void render_updated(const Json& data, Page& page) {
  render_change(data, page, "Updated");
}

constexpr std::string_view kEditReturns = "`task`, and `changed`, which is false if it was so already";

std::vector<Command> field_commands() {
  return {
      {.name = "task update",
       .summary = "Change a task's fields",
       .description = "When two clones set one field without seeing each other, the later value wins, and "
                      "both stay in the log.",
       .parameters = {kTaskId,
                      {"--title", Type::word, "TEXT", "A new title"},
                      {"--body", Type::text, "TEXT", "A new body"},
                      kBodyFile,
                      {"--priority", Type::priority, "0-4", "0 is the most urgent"},
                      {"--parent", Type::text, "ID", "A new parent; empty for none"},
                      {"--check", Type::text, "NAME", "The name of its check; empty for none"},
                      {"--check-arg", Type::text, "TEXT", "The check's argument"}},
       .examples = {{"Make it urgent, and take it out of its parent",
                     "grite task update 4f2a91c0 --priority 0 --parent \"\""}},
       .handler = update_task},
      {.name = "task comment",
       .summary = "Add a comment to a task",
       .parameters = {kTaskId, {"--body", Type::word, "TEXT", "The comment"}, kBodyFile},
       .examples = {{"Leave a finding",
                     "grite task comment 4f2a91c0 --body \"Fails only when n % 32 != 0\""}},
       .handler = comment_on_task,
       .render = [](const Json& data, Page& page) { render_change(data, page, "Commented on"); }},
      {.name = "task reopen",
       .summary = "Hand out a closed or submitted task again",
       .parameters = {kTaskId},
       .examples = {{"The review asked for more work", "grite task reopen 4f2a91c0"}},
       .handler = reopen_task,
       .render = [](const Json& data, Page& page) { render_change(data, page, "Reopened"); }},
      {.name = "task defer",
       .summary = "Keep a task and its children from being handed out",
       .parameters = {kTaskId},
       .examples = {{"Put it off", "grite task defer 4f2a91c0"}},
       .handler = [](Context& c) { return edit_task(c, Update{{.deferred = true}}); }},
      {.name = "task undefer",
       .summary = "Let a deferred task be handed out again",
       .parameters = {kTaskId},
       .examples = {{"Put it back", "grite task undefer 4f2a91c0"}},
       .handler = [](Context& c) { return edit_task(c, Update{{.deferred = false}}); }},
  };
}

std::vector<Command> set_commands() {
  constexpr Parameter kLabel = {"--label", Type::word, "LABEL", "A label", Occurs::at_least_once};
  constexpr Parameter kBlocker = {"--blocked-by", Type::task, "ID2", "The blocker", Occurs::at_least_once};
  constexpr Parameter kAssignee = {"--user", Type::word, "NAME", "The assignee", Occurs::at_least_once};
  return {
      {.name = "task label add",
       .summary = "Add labels to a task",
       .parameters = {kTaskId, kLabel},
       .examples = {{"Two at once", "grite task label add 4f2a91c0 --label bug --label cuda"}},
       .handler = [](Context& c) { return edit_task(c, Label{.add = c.args().all("--label")}); }},
      {.name = "task label remove",
       .summary = "Remove labels from a task",
       .parameters = {kTaskId, kLabel},
       .examples = {{"It was no bug", "grite task label remove 4f2a91c0 --label bug"}},
       .handler = [](Context& c) { return edit_task(c, Label{.remove = c.args().all("--label")}); }},
      {.name = "task dep add",
       .summary = "Make a task wait for others",
       .description = "A dependency that would make a cycle is refused with exit 2.",
       .parameters = {kTaskId, kBlocker},
       .examples = {{"The first waits for the second", "grite task dep add 9c07d3be --blocked-by 4f2a91c0"}},
       .handler = [](Context& c) { return edit_task(c, Depend{.add = blockers_given(c)}); }},
      {.name = "task dep remove",
       .summary = "Stop a task waiting for others",
       .parameters = {kTaskId, kBlocker},
       .examples = {{"They can run side by side", "grite task dep remove 9c07d3be --blocked-by 4f2a91c0"}},
       .handler = [](Context& c) { return edit_task(c, Depend{.remove = blockers_given(c)}); }},
      {.name = "task assign add",
       .summary = "Note who a task is meant for",
       .description = "An assignee is for people to read. Only a claim keeps others out.",
       .parameters = {kTaskId, kAssignee},
       .examples = {{"Meant for one agent", "grite task assign add 4f2a91c0 --user agent-3"}},
       .handler = [](Context& c) { return edit_task(c, Assign{.add = c.args().all("--user")}); }},
      {.name = "task assign remove",
       .summary = "Remove assignees from a task",
       .parameters = {kTaskId, kAssignee},
       .examples = {{"Meant for anyone", "grite task assign remove 4f2a91c0 --user agent-3"}},
       .handler = [](Context& c) { return edit_task(c, Assign{.remove = c.args().all("--user")}); }},
  };
}

}  // namespace

std::vector<Command> task_edit_commands() {
  std::vector<Command> commands = field_commands();
  std::ranges::move(set_commands(), std::back_inserter(commands));
  for (Command& command : commands) {
    command.returns = kEditReturns;
    if (command.render == nullptr) command.render = render_updated;
  }
  return commands;
}

}  // namespace grite
