#include "grite/mcp/tools.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "grite/commands/table.h"

namespace grite::mcp {
namespace {

/// A parameter of the command, and what is said of it where the table's words are about the shell.
struct Offer {
  std::string_view name;
  std::string_view help;
  std::optional<Occurs> occurs;
};

struct Row {
  std::string_view name;
  std::string_view command;
  std::string_view description;
  std::vector<Offer> offers;
  Effect effect = Effect::adds;
  std::string_view inverse;
};

constexpr Offer kTheTask = {"id", "The task's id", Occurs::once};
constexpr Offer kWait = {"--wait", "Queue for this long, such as 30s, rather than fail at once"};
constexpr Offer kNext = {"--next"};
constexpr Offer kNextLabel = {"--label", "With next: only a task that has these labels"};

std::vector<Row> work_rows() {
  return {
      {"prime",
       "prime",
       "Where was I? Your name, your claims and their notes, and the next ready tasks. Call it first, and "
       "after losing your context.",
       {},
       Effect::reads},
      {"claim_task",
       "claim task",
       "Take a task before you work on it: the best ready one, or the one named. Exactly one agent wins it. "
       "Returns its text and what earlier holders left. Error conflict: do not work on it. Error not_found: "
       "nothing is ready.",
       {{"id", "This task (default: the best ready one)"}, {"--label"}, kWait}},
      {"close_task",
       "close",
       "Mark a task as done, which ends your claim. If it has a check, that runs first; on error "
       "check_failed the task stays yours: mend the work and call again.",
       {kTheTask, {"--reason"}, kNext, kNextLabel}},
      {"submit_task",
       "submit",
       "Hand in committed work that needs review, instead of closing. It runs the task's check, records your "
       "branch and commit, and ends your claim. The task stays open until it is accepted.",
       {kTheTask, {"--url"}, kNext, kNextLabel}},
      {"release_task",
       "release",
       "Give back a task that you will not finish, so that another agent can take it.",
       {kTheTask, {"--note"}}},
      {"renew_task",
       "renew",
       "Extend your lease on a task. Only for a claim made in the shell: claims made with these tools renew "
       "themselves.",
       {kTheTask, {"--ttl"}}},
      {"claim_paths",
       "claim path",
       "Keep other agents off files before you edit them. It claims all or none; a folder covers all below "
       "it. Error conflict names who holds one: do not edit it.",
       {{"glob", "Files, folders or globs, such as src/**/*.h"}, kWait}},
      {"release_paths",
       "release path",
       "Give back files that you claimed, when you have finished editing them.",
       {{"glob", "The files, folders or globs, as they were claimed"}}},
      {"status",
       "status",
       "Who holds which tasks and paths, and how many tasks are ready, blocked and closed.",
       {},
       Effect::reads},
  };
}

std::vector<Row> task_rows() {
  return {
      {"list_tasks",
       "task list",
       "List or search tasks, the most urgent first, without their bodies. Listing claims nothing.",
       {{"--state"},
        {"--ready"},
        {"--label"},
        {"--search"},
        {"--limit", "How many (default: 20; at most 200)"}},
       Effect::reads},
      {"show_task",
       "task show",
       "Read a task: its body, holder, comments, blockers, children, and what earlier holders left.",
       {kTheTask},
       Effect::reads},
      {"create_task",
       "task create",
       "Add a task for any agent to take. It does not claim it. It warns if a task has nearly the same "
       "title.",
       {{"--title"},
        {"--body"},
        {"--label", "Its labels"},
        {"--priority"},
        {"--blocked-by", "The tasks that must close first"},
        {"--parent"},
        {"--path", "Files or globs that are claimed with it"}}},
      {"comment_on_task",
       "task comment",
       "Leave a finding or a note of progress on any task, for other agents and for yourself later.",
       {kTheTask, {"--body", {}, Occurs::once}}},
      {"update_task",
       "task update",
       "Replace a task's title, body, priority or parent. What you leave out stays.",
       {kTheTask, {"--title"}, {"--body"}, {"--priority"}, {"--parent"}},
       Effect::overwrites},
      {"edit_dependencies",
       "task dep add",
       "Make a task wait until others are closed, or with remove, stop it waiting. A cycle is refused.",
       {{"id", "The task that waits"}, {"--blocked-by", "The tasks that it waits for"}},
       Effect::overwrites,
       "task dep remove"},
  };
}

const Command& command_called(std::string_view name) {
  const Command* command = find_command(name);
  if (command == nullptr) throw std::logic_error(fmt::format("a tool needs the command `{}`", name));
  return *command;
}

Tool tool_of(const Row& row) {
  Tool tool{row.name, &command_called(row.command), row.description, row.effect};
  for (const Offer& offer : row.offers) {
    const auto found = std::ranges::find(tool.command->parameters, offer.name, &Parameter::name);
    if (found == tool.command->parameters.end() || found->type == Type::file)
      throw std::logic_error(fmt::format("{} cannot offer {}", row.name, offer.name));
    Parameter& parameter = tool.parameters.emplace_back(*found);
    if (!offer.help.empty()) parameter.help = offer.help;
    parameter.occurs = offer.occurs.value_or(parameter.occurs);
  }
  if (!row.inverse.empty()) {
    tool.inverse = &command_called(row.inverse);
    tool.parameters.push_back(kRemove);
  }
  return tool;
}

}  // namespace

const std::vector<Tool>& tools() {
  static const std::vector<Tool> all = [] {
    std::vector<Tool> made;
    for (const auto rows : {work_rows, task_rows})
      std::ranges::transform(rows(), std::back_inserter(made), tool_of);
    return made;
  }();
  return all;
}

const Tool* find_tool(std::string_view name) {
  const auto found = std::ranges::find(tools(), name, &Tool::name);
  return found == tools().end() ? nullptr : &*found;
}

}  // namespace grite::mcp
