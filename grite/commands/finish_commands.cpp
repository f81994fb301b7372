#include <fmt/format.h>

#include "grite/base/text.h"
#include "grite/commands/checking.h"
#include "grite/commands/claiming.h"
#include "grite/commands/merged.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"
#include "grite/host/git.h"

namespace grite {
namespace {

constexpr Parameter kNext = {"--next", Type::flag, "", "Then claim the best ready task"};
constexpr Parameter kNextLabel = {"--label", Type::word, "LABEL",
                                  "With --next: only a task that has this label", Occurs::any};
constexpr Parameter kNextLease = {"--ttl", Type::lease, "DURATION", "With --next: how long its lease lasts"};
constexpr Parameter kNextWait = {"--wait", Type::patience, "DURATION",
                                 "With --next: queue for a task, for this long or without limit"};
constexpr Parameter kNextPid = {"--pid", Type::count, "PID",
                                "With --next: its claim lasts as long as this process"};

Held claim_to_finish(Context& context) {
  const Arguments& args = context.args();
  if (!args.has("--next") &&
      (args.has("--label") || args.has("--ttl") || args.has("--wait") || args.has("--pid"))) {
    throw Error(Exit::bad_input, "--label, --ttl, --wait and --pid are for the claim that --next makes",
                "add --next, or leave them out");
  }
  if (args.has("--next")) prepare_later_claim(context);
  return held_claim(context, context.task());
}

/// The close or submit before it stands, so no failure here may fail the command.
void add_next(Context& context, Json& data) {
  try {
    data["next"] = claim_task(context, std::nullopt);
  } catch (const Error& error) {
    if (error.exit() == Exit::not_found && error.details() != nullptr) {
      data["counts"] = *error.details();
    } else {
      context.warn(fmt::format("could not claim the next task: {}", error.what()));
    }
  } catch (const std::exception& error) {
    context.warn(fmt::format("could not claim the next task: {}", error.what()));
  }
}

Reply finish(Context& context, const Held& held, const Request& request) {
  const auto [outcome, verification] = perform_checked(context, held.subject, request);
  Json data = {{"task", context.encoder().task(context.entry_after(outcome, held.subject))},
               {"verification", verification ? encode_verification(*verification) : Json()},
               {"next", nullptr}};
  if (context.args().has("--next")) add_next(context, data);
  return {.data = std::move(data)};
}

Reply submit_task(Context& context) {
  const Held held = claim_to_finish(context);
  const Submit submit{.branch = to_utf8(current_branch(context.repository(), context.env()).value_or("")),
                      .commit = head_commit(context.repository(), context.env()).value_or(""),
                      .url = context.args().get("--url")};
  return finish(context, held, SubmitRequest{held, submit});
}

Reply close_task(Context& context) {
  const Arguments& args = context.args();
  if (args.has("--merged")) return close_merged(context);
  if (args.has("--branch"))
    throw Error(Exit::bad_input, "--branch is for --merged", "add --merged, or leave it out");
  if (!args.has("id"))
    throw Error(Exit::bad_input, "`grite close` needs ID", "name the task, or give --merged");
  const Held held = claim_to_finish(context);
  const Close close{.reason = context.args().get("--reason"), .forced = context.args().has("--force")};
  return finish(context, held, CloseRequest{held, close});
}

void render_next(const Json& data, Page& page) {
  if (!data.at("next").is_null()) render_claimed(data.at("next"), page);
  if (data.contains("counts")) {
    page.line({{fmt::format("Nothing else is ready: {} left.",
                            counted(data.at("counts").at("open"), "open task"))}});
  }
}

void render_verification(const Json& data, Page& page) {
  if (!data.at("verification").is_null()) page.line({{"  " + verification_text(data.at("verification"))}});
}

void render_submitted(const Json& data, Page& page) {
  const Json& task = data.at("task");
  page.line(task_text(page, task, {"Submitted", Style::good}));
  render_verification(data, page);
  page.hint(fmt::format("it blocks others until `grite close {}` accepts it", page.short_id(task.at("id"))));
  render_next(data, page);
}

void render_closed(const Json& data, Page& page) {
  if (data.contains("tasks")) return render_merged(data, page);
  const Json& closed = data.at("task").at("closed");
  page.line(task_text(page, data.at("task"), {"Closed", Style::good}));
  render_verification(data, page);
  if (closed.is_object() && closed.at("provisional"))
    page.hint("the close is provisional until `grite sync` confirms it");
  render_next(data, page);
}

}  // namespace

std::vector<Command> finish_commands() {
  constexpr std::string_view kReturns =
      "`task`, `verification` or null, and `next` (`task`, `claim`) or null; when --next finds nothing "
      "ready, `counts`";
  return {
      {.name = "submit",
       .summary = "End your claim and mark the work as awaiting review",
       .description = "It runs the task's check, as `close` does, and records the worktree's branch and "
                      "commit. The task stays open, and blocks others, until `grite close` accepts it or "
                      "`grite task reopen` hands it out again.",
       .parameters = {kTaskId,
                      {"--url", Type::text, "URL", "Where the review is"},
                      kClaimId,
                      kNext,
                      kNextLabel,
                      kNextLease,
                      kNextWait,
                      kNextPid},
       .examples = {{"Hand in a pull request and go on",
                     "grite submit 4f2a91c0 --url https://example.com/pull/7 --next"}},
       .returns = kReturns,
       .handler = submit_task,
       .render = render_submitted},
      {.name = "close",
       .summary = "Mark a task as done",
       .description =
           "Anyone may close a task that is not claimed; only its holder may close one that is. With "
           "--next, the close stands even if no other task can be claimed. If the task names a check and was "
           "not submitted, the check runs first, in this worktree; exit 7 means that it failed or is not "
           "defined. With --merged it closes each submitted task whose commit, or a commit with the line "
           "`Grite-Task: ID`, is on the default branch.",
       .parameters = {{"id", Type::task, "ID", "The task; none with --merged"},
                      {"--merged", Type::flag, "", "Close every submitted task whose work has been merged"},
                      {"--branch", Type::word, "REF",
                       "With --merged: where to look (default: the default branch)"},
                      {"--reason", Type::text, "TEXT", "What was done, or why nothing was"},
                      {"--force", Type::flag, "",
                       "Close it whoever holds it, with no check; the log says so"},
                      kClaimId,
                      kNext,
                      kNextLabel,
                      kNextLease,
                      kNextWait,
                      kNextPid},
       .examples = {{"Finish one task and take the next", "grite close 4f2a91c0 --next"},
                    {"Drop a task that another holds",
                     "grite close 4f2a91c0 --force --reason \"No longer wanted\""},
                    {"In CI, or after a pull", "grite close --merged"}},
       .returns = "`task`, `verification` or null, and `next` (`task`, `claim`) or null; when --next finds "
                  "nothing ready, `counts`. With --merged, `tasks`, `branch`, and `waiting`: how many "
                  "submitted tasks stay open",
       .handler = close_task,
       .render = render_closed},
  };
}

}  // namespace grite
