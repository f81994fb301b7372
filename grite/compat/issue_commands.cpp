#include <fmt/format.h>

#include <algorithm>

#include "grite/base/text.h"
#include "grite/commands/checking.h"
#include "grite/commands/issue_json.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/compat/area.h"
#include "grite/compat/issue_access.h"
#include "grite/event/link_types.h"
#include "grite/state/rules.h"

namespace grite {
namespace {

constexpr std::string_view kChangeReturns = "`issue_id`, `event_id` (null if it was so already), `wal_head`";

Reply create_issue(Context& context) {
  const Arguments& args = context.args();
  Create create{.fields = {.title = args.text("--title"), .body = args.text("--body")},
                .labels = args.all("--label")};
  const Outcome outcome =
      context.perform(CreateRequest{context.world().random_id<TaskId>(), std::move(create)});
  return {.data = encode_change(context, outcome.events.at(0).subject, outcome)};
}

Reply list_issues(Context& context) {
  Json issues = Json::array();
  for (const Entry& entry : issues_selected(context)) issues.push_back(encode_issue(entry));
  const std::size_t total = issues.size();
  return {.data = {{"issues", std::move(issues)}, {"total", total}}};
}

void render_issues(const Json& data, Page& page) {
  for (const Json& issue : data.at("issues")) {
    page.row({{{page.short_id(issue.at("issue_id")), Style::id}},
              {{issue.at("state")}},
              {{page.relative(issue.at("created_ts")), Style::dim}},
              {{issue.at("title")}}});
  }
  if (data.at("issues").empty()) page.line({{"No issues found."}});
}

Reply show_issue(Context& context) {
  const TaskId task = context.task();
  Json data;
  context.engine().read([&](const View& view) {
    const Entry entry = task_entry(view, subject_of(task));
    data = {{"issue", encode_issue(entry)}, {"events", encode_issue_events(view, task)}};
    data["issue"]["body"] = entry.task.body;
  });
  return {.data = std::move(data)};
}

Reply edit_issue(Context& context, Payload edit) {
  const TaskId task = issue_to_change(context);
  const Outcome outcome = context.perform(EditRequest{task, std::move(edit)});
  return {.data = encode_change(context, subject_of(task), outcome)};
}

Reply update_issue(Context& context) {
  Fields fields{.title = context.args().text("--title"), .body = context.args().text("--body")};
  if (fields == Fields{})
    throw Error(Exit::bad_input, "`grite issue update` was given nothing to change",
                "give --title or --body");
  return edit_issue(context, Update{std::move(fields)});
}

/// To find the issue in that state already is a collision in the log, but for these scripts no failure.
Reply set_state(Context& context, Reason already) {
  const TaskId task = issue_to_change(context);
  const Subject subject = subject_of(task);
  Outcome outcome;
  try {
    outcome = already == Reason::closed ? perform_checked(context, subject, CloseRequest{{subject}}).outcome
                                        : context.perform(ReopenRequest{task});
  } catch (const Error& error) {
    if (error.details() == nullptr || error.details()->value("reason", "") != name_of(already)) throw;
    context.warn(error.what());
  }
  Json data = encode_change(context, subject, outcome);
  data["state"] = name_of(already);
  return {.data = std::move(data)};
}

/// A line feed parts the members of a link's target.
std::string one_line(const Arguments& args, std::string_view name) {
  std::string text = args.get(name);
  check_text(fmt::format("value of {}", name), text, limits::kPath);
  if (text.find('\n') == std::string::npos) return text;
  throw Error(Exit::bad_input, fmt::format("{} has a line feed", name), "give it on one line");
}

Reply attach(Context& context, std::string_view type, std::string target) {
  const TaskId task = issue_to_change(context);
  const Outcome outcome = set_link(context, task, {std::string(type), std::move(target)}, true);
  return {.data = encode_change(context, subject_of(task), outcome)};
}

Reply add_url(Context& context) {
  const std::string note = context.args().get("--note");
  check_text("note", note, limits::kPath);
  return attach(context, kUrlLink, one_line(context.args(), "--url") + (note.empty() ? "" : "\n" + note));
}

Reply add_attachment(Context& context) {
  const Arguments& args = context.args();
  const std::string hash = ascii_lower(args.get("--sha256"));
  if (std::array<std::uint8_t, 32> bytes{}; !from_hex(hash, bytes))
    throw Error(Exit::bad_input, "--sha256 is not 64 hex digits", "`sha256sum FILE` prints them");
  return attach(context, kAttachmentLink,
                fmt::format("{}\n{}\n{}", one_line(args, "--name"), hash, one_line(args, "--mime")));
}

std::vector<Command> issue_life_commands() {
  constexpr std::string_view kStateReturns =
      "`issue_id`, `event_id` (null if it was so already), `state`, `wal_head`";
  return {
      {.name = "issue create",
       .summary = "Add an issue, which is a task",
       .parameters = {{"--title", Type::word, "TEXT", "What is to be done, in a line", Occurs::once},
                      {"--body", Type::text, "TEXT", "The details"},
                      {"--label", Type::word, "LABEL", "A label", Occurs::any}},
       .examples = {{"A bug", "grite issue create --title \"Fix the softmax tail\" --label bug"}},
       .returns = "`issue_id`, `event_id`, `wal_head`",
       .handler = create_issue},
      {.name = "issue list",
       .summary = "List issues, oldest first",
       .parameters = {kIssueState, kIssueLabel},
       .examples = {{"The open bugs", "grite issue list --state open --label bug"}},
       .returns = "`total`, and `issues`, each with `issue_id`, `title`, `state`, `labels`, `assignees`, "
                  "`created_ts`, `updated_ts` and `comment_count`",
       .handler = list_issues,
       .render = render_issues},
      {.name = "issue show",
       .summary = "Show an issue and its events",
       .parameters = {kIssueId},
       .examples = {{"By a prefix of its id", "grite issue show 4f2a91c0"}},
       .returns =
           "`issue` (as in `issue list`, with `body`), and `events`, each with `event_id`, `issue_id`, "
           "`actor`, `ts_unix_ms`, `parent` and `kind`",
       .handler = show_issue},
      {.name = "issue update",
       .summary = "Change an issue's title or body",
       .parameters = {kIssueId,
                      {"--title", Type::word, "TEXT", "A new title"},
                      {"--body", Type::text, "TEXT", "A new body"},
                      kIssueLock},
       .examples = {{"A better title", "grite issue update 4f2a91c0 --title \"Fix the last block\""}},
       .handler = update_issue},
      {.name = "issue comment",
       .summary = "Add a comment to an issue",
       .parameters = {kIssueId, {"--body", Type::word, "TEXT", "The comment", Occurs::once}, kIssueLock},
       .examples = {{"Leave a finding", "grite issue comment 4f2a91c0 --body \"Fails for odd sizes\""}},
       .handler = [](Context& c) { return edit_issue(c, Comment{.body = c.args().get("--body")}); }},
      {.name = "issue close",
       .summary = "Close an issue",
       .description = "As `grite close`, but an issue that is closed already gives only a warning.",
       .parameters = {kIssueId, kIssueLock},
       .examples = {{"It is done", "grite issue close 4f2a91c0"}},
       .returns = kStateReturns,
       .handler = [](Context& c) { return set_state(c, Reason::closed); }},
      {.name = "issue reopen",
       .summary = "Open an issue again",
       .parameters = {kIssueId, kIssueLock},
       .examples = {{"It was not done", "grite issue reopen 4f2a91c0"}},
       .returns = kStateReturns,
       .handler = [](Context& c) { return set_state(c, Reason::open); }},
  };
}

std::vector<Command> issue_detail_commands() {
  constexpr Parameter kLabel = {"--label", Type::word, "LABEL", "A label", Occurs::at_least_once};
  constexpr Parameter kUser = {"--user", Type::word, "NAME", "The assignee", Occurs::at_least_once};
  return {
      {.name = "issue label add",
       .summary = "Add a label to an issue",
       .parameters = {kIssueId, kLabel, kIssueLock},
       .examples = {{"It is a bug", "grite issue label add 4f2a91c0 --label bug"}},
       .handler = [](Context& c) { return edit_issue(c, Label{.add = c.args().all("--label")}); }},
      {.name = "issue label remove",
       .summary = "Remove a label from an issue",
       .parameters = {kIssueId, kLabel, kIssueLock},
       .examples = {{"It was no bug", "grite issue label remove 4f2a91c0 --label bug"}},
       .handler = [](Context& c) { return edit_issue(c, Label{.remove = c.args().all("--label")}); }},
      {.name = "issue assignee add",
       .summary = "Note who an issue is meant for",
       .parameters = {kIssueId, kUser, kIssueLock},
       .examples = {{"Meant for one agent", "grite issue assignee add 4f2a91c0 --user agent-3"}},
       .handler = [](Context& c) { return edit_issue(c, Assign{.add = c.args().all("--user")}); }},
      {.name = "issue assignee remove",
       .summary = "Remove an assignee from an issue",
       .parameters = {kIssueId, kUser, kIssueLock},
       .examples = {{"Meant for anyone", "grite issue assignee remove 4f2a91c0 --user agent-3"}},
       .handler = [](Context& c) { return edit_issue(c, Assign{.remove = c.args().all("--user")}); }},
      {.name = "issue link add",
       .summary = "Add a URL to an issue",
       .parameters = {kIssueId,
                      {"--url", Type::word, "URL", "The address", Occurs::once},
                      {"--note", Type::text, "TEXT", "What is there"},
                      kIssueLock},
       .examples = {{"Its review", "grite issue link add 4f2a91c0 --url https://example.com/pull/7"}},
       .handler = add_url},
      {.name = "issue attachment add",
       .summary = "Note a file's name, hash and type on an issue",
       .description = "The file itself is not stored.",
       .parameters = {kIssueId,
                      {"--name", Type::word, "NAME", "The file's name", Occurs::once},
                      {"--sha256", Type::word, "HEX", "Its SHA-256", Occurs::once},
                      {"--mime", Type::word, "TYPE", "Its MIME type", Occurs::once},
                      kIssueLock},
       .examples = {{"An empty log",
                     "grite issue attachment add 4f2a91c0 --name run.log --mime text/plain --sha256 "
                     "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}},
       .handler = add_attachment},
  };
}

}  // namespace

std::vector<Command> issue_commands() {
  std::vector<Command> commands = issue_life_commands();
  std::ranges::move(issue_detail_commands(), std::back_inserter(commands));
  for (Command& command : commands) {
    if (command.returns.empty()) command.returns = kChangeReturns;
  }
  return commands;
}

}  // namespace grite
