#include "grite/compat/area.h"

#include <algorithm>

#include "grite/base/error.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"

namespace grite {
namespace {

/// In ASCII, so that the page finds nothing to escape and the text stays JSON.
void render_as_json(const Json& data, Page& page) {
  page.paragraph(data.dump(2, ' ', true, Json::error_handler_t::replace));
}

Reply refuse_context(Context& /*context*/) {
  throw Error(Exit::bad_input, "this grite has no `context` commands: it keeps no index of files or symbols",
              "search with `git grep`; keep what agents should know in a task's body or comments");
}

Reply refuse_install_skill(Context& /*context*/) {
  throw Error(Exit::bad_input, "this grite has no `install-skill`",
              "`grite setup claude` tells Claude Code about grite");
}

/// They take the flags of the originals, so that the error is about the command and not about a flag.
std::vector<Command> absent_commands() {
  constexpr Parameter kForce = {"--force", Type::flag, "", "Ignored"};
  return {{.name = "context",
           .summary = "Not provided",
           .parameters = {{"words", Type::text, "WORD", "Ignored", Occurs::any},
                          {"--path", Type::text, "PATH", "Ignored", Occurs::any},
                          {"--pattern", Type::text, "GLOB", "Ignored"},
                          kForce},
           .handler = refuse_context,
           .hidden = true},
          {.name = "install-skill",
           .summary = "Not provided; see `grite setup claude`",
           .parameters = {{"--global", Type::flag, "", "Ignored"}, kForce},
           .handler = refuse_install_skill,
           .hidden = true}};
}

}  // namespace

Area rust_grite_area() {
  Area area{.title = "For scripts written for the Rust grite"};
  for (const auto part :
       {issue_commands, issue_dep_commands, lock_commands, actor_commands, db_commands, absent_commands})
    std::ranges::move(part(), std::back_inserter(area.commands));
  for (Command& command : area.commands) {
    if (command.render == nullptr) command.render = render_as_json;
  }
  return area;
}

}  // namespace grite
