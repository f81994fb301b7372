#include <fmt/format.h>

#include "grite/commands/context.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/os/process.h"
#include "grite/setup/agents.h"
#include "grite/setup/areas.h"
#include "grite/setup/git_hooks.h"

namespace grite {
namespace {

std::string_view action_of(const Plan::Change& change) {
  if (change.before.kind == Node::Kind::missing) return "created";
  return change.after.kind == Node::Kind::missing ? "deleted" : "updated";
}

Reply set_up_tool(Context& context) {
  context.need_own_process();
  const Repository& repository = context.repository();
  const std::string tool = context.args().get("tool");
  if (repository.work_tree.empty())
    throw Error(Exit::environment, "a bare repository has no files to set up", "run this in a worktree");

  Plan plan(repository.grite_dir / "setup", context.args().has("--remove"));
  if (tool == "claude") plan_claude(plan, repository.work_tree);
  if (tool == "codex") plan_codex(plan, repository.work_tree);
  if (tool == "git") plan_git_hooks(plan, repository, context.env());
  plan.apply();

  Json changed = Json::array();
  std::vector<std::string> committable;
  for (const Plan::Change& change : plan.changes()) {
    const std::filesystem::path below = change.path.lexically_relative(repository.work_tree);
    const bool is_inside = *below.begin() != "..";
    changed.push_back({{"path", (is_inside ? below : change.path).string()}, {"action", action_of(change)}});
    if (is_inside && *below.begin() != ".git") committable.push_back(below);
  }
  std::vector<std::string> left = plan.left();
  if (!committable.empty()) {
    left.insert(left.begin(), fmt::format("Commit {}, so that other worktrees and clones get the change.",
                                          fmt::join(committable, ", ")));
  }
  if (!plan.removing() && !find_program("grite", context.cwd(), context.env()))
    context.warn("grite is not on PATH; until it is, what was set up does nothing");
  return {.data = {{"tool", tool}, {"removed", plan.removing()}, {"changed", changed}, {"left_to_do", left}}};
}

void render_set_up(const Json& data, Page& page) {
  for (const Json& change : data.at("changed"))
    page.row({{{change.at("action"), Style::good}}, {{change.at("path")}}});
  if (data.at("changed").empty()) {
    page.line({{fmt::format(
        "Nothing changed: {} {}.", data.at("tool").get<std::string>(),
        data.at("removed").get<bool>() ? "has nothing of grite's to remove" : "is already set up")}});
  }
  if (!data.at("left_to_do").empty()) page.line({{"Left to you:", Style::bold}});
  for (const Json& step : data.at("left_to_do")) page.line({{"  "}, {step}});
}

}  // namespace

std::vector<Command> setup_commands() {
  return {
      {.name = "setup",
       .summary = "Connect Claude Code, Codex or git to grite",
       .description =
           "For an agent it registers `grite mcp`, adds a passage to CLAUDE.md or AGENTS.md, and installs "
           "hooks: `guard` before an edit, and `prime` at the start. For git it runs `guard` before a commit "
           "and `close --merged` after a merge. What is in those files stays. It changes all of them or "
           "none, and is safe to repeat. Where grite is not installed, the hooks do nothing.",
       .parameters = {{"tool", Type::choice, "claude|codex|git", "What to set up", Occurs::once},
                      {"--remove", Type::flag, "", "Take out what setup put in"}},
       .examples = {{"Give Claude Code the tools and the guard", "grite setup claude"},
                    {"Guard every commit", "grite setup git"},
                    {"Undo that", "grite setup git --remove"}},
       .returns = "`tool`, `removed`, `changed` (`path`; `action`: `created`, `updated` or `deleted`), "
                  "`left_to_do`",
       .handler = set_up_tool,
       .render = render_set_up}};
}

}  // namespace grite
