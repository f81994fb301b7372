#include "grite/setup/agents.h"

#include <fmt/format.h>

#include "grite/setup/changed_paths.h"
#include "grite/setup/codex_config.h"
#include "grite/setup/json_text.h"
#include "grite/setup/passage.h"

namespace grite {
namespace {

namespace fs = std::filesystem;

struct CodingAgent {
  std::string_view name;
  std::string_view instructions;
  std::string_view hooks;
  /// Matches the tools that change files.
  std::string_view editors;
};

constexpr CodingAgent kClaude = {"claude", "CLAUDE.md", ".claude/settings.json",
                                 "Edit|MultiEdit|Write|NotebookEdit"};
constexpr CodingAgent kCodex = {"codex", "AGENTS.md", ".codex/hooks.json", "apply_patch"};

constexpr std::string_view kPassageBegin = "<!-- grite:begin";
constexpr std::string_view kPassageEnd = "<!-- grite:end";
constexpr std::string_view kInstructions = R"(<!-- grite:begin (kept by `grite setup`) -->
## Sharing work with grite

Other agents may be at work in this repository. If `grite` is installed, use its MCP tools or these commands:

- `grite prime` shows your claims and what is ready.
- Claim before you work: `grite claim task` takes the next ready task, and `grite claim path GLOB` reserves files.
- If a claim, an edit or a commit is refused (exit 4), another agent holds it. Take other work; do not get round the refusal.
- Finish with `grite close ID`, or `grite submit ID` if the work needs review. To give up, `grite release ID --note TEXT`.
- File work that you discover with `grite task create --title TITLE`.
<!-- grite:end -->
)";

Amendment instructions_in(const fs::path& file) {
  const auto passage = [file](std::string_view text) {
    require_plain_text(file, text);
    return find_passage(file, text, kPassageBegin, kPassageEnd);
  };
  return {.add =
              [passage](std::string text) {
                const auto old = passage(text);
                if (!old) return with_paragraph(std::move(text), kInstructions);
                text.replace(old->at, old->size, with_line_ends_of(text, kInstructions));
                return text;
              },
          .remove =
              [passage](std::string text) {
                const auto old = passage(text);
                return old ? without_paragraph(std::move(text), *old) : text;
              }};
}

Amendment json_amendment(const fs::path& file, const std::function<void(JsonText&)>& add,
                         const std::function<void(JsonText&)>& remove) {
  const auto on_text = [&file](const std::function<void(JsonText&)>& edit) {
    return [file, edit](std::string text) {
      JsonText json(file, std::move(text));
      edit(json);
      return json.text();
    };
  };
  return {.add = on_text(add), .remove = on_text(remove)};
}

struct AgentHook {
  std::string event;
  /// Empty: every occasion.
  std::string_view matcher;
  /// A hook that runs this already does the job.
  std::string gist;
  std::string command;

  Json group() const {
    Json group = matcher.empty() ? Json::object() : Json::object({{"matcher", matcher}});
    group["hooks"] = Json::array({{{"type", "command"}, {"command", command}, {"timeout", kSeconds}}});
    return group;
  }
  bool is_done_by(const Json& group) const { return group.dump().find(gist) != std::string::npos; }
  bool is_all_of(const Json& group) const {
    const Json::json_pointer first("/hooks/0/command");
    return group.contains(first) && group.at(first) == command && group.at("hooks").size() == 1;
  }

  static constexpr int kSeconds = 30;
};

std::vector<AgentHook> hooks_of(const CodingAgent& agent) {
  // A grite that has no `guard` exits with 2, which would block every edit.
  return {
      {"PreToolUse", agent.editors, "grite guard",
       fmt::format("grite guard --help >/dev/null 2>&1 || exit 0; exec grite guard --hook {}", agent.name)},
      {"SessionStart", "", "grite prime", "grite prime 2>/dev/null || true"}};
}

Amendment hooks_in(const fs::path& file, const std::vector<AgentHook>& hooks) {
  return json_amendment(
      file,
      [hooks](JsonText& json) {
        for (const AgentHook& hook : hooks) {
          json.add_element({"hooks", hook.event}, hook.group(),
                           [&](const Json& group) { return hook.is_done_by(group); });
        }
      },
      [hooks](JsonText& json) {
        for (const AgentHook& hook : hooks)
          json.remove_elements({"hooks", hook.event},
                               [&](const Json& group) { return hook.is_all_of(group); });
      });
}

Amendment claude_server(const fs::path& file) {
  const JsonText::Keys keys = {"mcpServers", "grite"};
  const Json server = {{"type", "stdio"}, {"command", "grite"}, {"args", Json::array({"mcp"})}};
  return json_amendment(
      file, [=](JsonText& json) { json.add_member(keys, server); },
      [=](JsonText& json) { json.remove_member(keys, server); });
}

bool mentions(const Plan& plan, const fs::path& file, std::string_view words) {
  return plan.read(link_target(file)).text.find(words) != std::string::npos;
}

void plan_agent(Plan& plan, const fs::path& root, const CodingAgent& agent, const CodingAgent& other) {
  const fs::path instructions = root / agent.instructions;
  const bool is_still_read = plan.removing() &&
                             link_target(instructions) == link_target(root / other.instructions) &&
                             mentions(plan, root / other.hooks, "grite guard");
  if (!is_still_read) plan.amend(instructions, instructions_in(instructions));
  plan.amend(root / agent.hooks, hooks_in(root / agent.hooks, hooks_of(agent)));
  if (plan.removing() && (mentions(plan, root / agent.hooks, "grite guard") ||
                          mentions(plan, root / agent.hooks, "grite prime")))
    plan.leave(fmt::format("{} still runs grite, in a hook that is not as grite wrote it.", agent.hooks));
}

void note_foreign_server(Plan& plan, const fs::path& root, std::string_view file, std::string_view sign) {
  if (plan.removing() && mentions(plan, root / file, sign))
    plan.leave(fmt::format("{} still names grite, in a server that is not as grite wrote it.", file));
}

}  // namespace

void plan_claude(Plan& plan, const fs::path& root) {
  constexpr std::string_view kServers = ".mcp.json";
  plan.amend(root / kServers, claude_server(root / kServers));
  note_foreign_server(plan, root, kServers, "\"grite\"");
  plan_agent(plan, root, kClaude, kCodex);
  if (!plan.removing()) plan.leave("Start Claude Code here, trust the folder, and approve the grite server.");
}

void plan_codex(Plan& plan, const fs::path& root) {
  constexpr std::string_view kConfig = ".codex/config.toml";
  plan.amend(root / kConfig, codex_server(root / kConfig));
  note_foreign_server(plan, root, kConfig, "mcp_servers.grite");
  plan_agent(plan, root, kCodex, kClaude);
  if (plan.removing()) return;
  plan.leave("Start Codex here, trust the project, and trust the two hooks under /hooks.");
  if (fs::exists(root / "AGENTS.override.md"))
    plan.leave("Codex reads AGENTS.override.md in place of AGENTS.md: copy grite's passage there.");
}

}  // namespace grite
