#include <fmt/format.h>

#include "grite/commands/envelope.h"
#include "grite/commands/files.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/setup/areas.h"
#include "grite/setup/changed_paths.h"
#include "grite/setup/guard.h"
#include "grite/setup/tool_call.h"

namespace grite {
namespace {

/// Edits come in bursts. A commit is rarer and counts for more, so it always fetches.
constexpr Duration kFreshForEdits = std::chrono::seconds{10};
constexpr std::size_t kLongestToolCall = std::size_t{64} << 20;

/// Claude Code and Codex block a tool call on exit 2 alone, and show other failures to the user.
constexpr Exit kBlocksToolCall = Exit{2};

Reply guard_tool_call(Context& context) {
  try {
    const ToolCall call = read_tool_call(read_argument_file(context, "-", kLongestToolCall), context.cwd());
    const auto repository = find_repository(call.cwd, context.env());
    if (!repository) return {.data = {{"checked", 0}}};
    const std::vector<Glob> paths = edited_paths(*repository, context.env(), call.files);
    Guard guard(context, call.cwd);
    guard.check(paths, kFreshForEdits);
    Reply reply = {.data = {{"checked", paths.size()}}};
    if (const auto& warning = guard.warning()) reply.data["system_message"] = *warning;
    return reply;
  } catch (const Error& error) {
    throw Error(error.exit() == Exit::conflict ? kBlocksToolCall : Exit::failure, error.what(), error.hint(),
                error.details() != nullptr ? std::make_shared<Json>(*error.details()) : nullptr);
  }
}

Reply guard_changes(Context& context) {
  context.need_own_process();
  std::vector<std::filesystem::path> files;
  for (const std::string& name : context.args().all("path")) files.push_back(context.cwd() / name);
  if (context.args().has("--hook")) {
    if (files.empty()) return guard_tool_call(context);
    throw Error(Exit::bad_input, "--hook reads its paths from standard input", "leave out PATH or --hook");
  }
  const std::vector<Glob> paths = files.empty() ? staged_paths(context.repository(), context.env())
                                                : edited_paths(context.repository(), context.env(), files);
  Guard guard(context, context.cwd());
  const auto pass_on_warning = [&] {
    if (const auto& warning = guard.warning()) context.warn(*warning);
  };
  try {
    guard.check(paths, files.empty() ? Duration{} : kFreshForEdits);
  } catch (const Error&) {
    pass_on_warning();
    throw;
  }
  pass_on_warning();
  return {.data = {{"checked", paths.size()}}};
}

/// A hook that passes is silent. An agent shows its user no standard error then, but does show this.
void render_guarded(const Json& data, Page& page) {
  if (data.contains("system_message")) page.line({{to_text({{"systemMessage", data.at("system_message")}})}});
}

Reply fetch_for_guard(Context& context) {
  const Timestamp start = context.now();
  Caller& caller = context.caller();
  // Greeting the caller may have fetched already.
  context.engine().fetch(caller, context.now() - start);
  return {.exit = 0};
}

}  // namespace

std::vector<Command> guard_commands() {
  return {
      {.name = "guard",
       .summary = "Refuse a change to a path that another actor holds",
       .description = "With no PATH it judges the staged changes, as a pre-commit hook. A refusal is exit 4, "
                      "and is logged as a collision. Your own claims, expired ones and paths outside the "
                      "repository pass, in silence. It waits at most 3 seconds for the remote, and then goes "
                      "by what was last fetched, with a warning. `grite setup` installs it as a hook.",
       .parameters = {{"path", Type::file, "PATH", "A file or folder that is about to change", Occurs::any},
                      {"--hook", Type::choice, "claude|codex",
                       "Read that agent's tool call from standard input, and refuse with exit 2"}},
       .examples = {{"May I commit what is staged?", "grite guard"},
                    {"May I edit these?", "grite guard src/parser.c docs"}},
       .returns =
           "`checked`: how many paths. On exit 4, `error.details` has `holder`, `task`, `paths`, and in "
           "`conflicts` the same for each claim in the way",
       .handler = guard_changes,
       .render = render_guarded},
      {.name = kGuardFetch,
       .summary = "Fetch the log for `guard`",
       .handler = fetch_for_guard,
       .hidden = true}};
}

}  // namespace grite
