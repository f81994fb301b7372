#include "grite/commands/context.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/commands/sync_status.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

Reply init_clone(Context& context) {
  Json data = encode(context.caller().signer->actor());
  data["grite_dir"] = context.repository().grite_dir.string();
  data["sync"] = sync_json(context);
  return {.data = std::move(data)};
}

void render_init(const Json& data, Page& page) {
  page.line({{"Ready", Style::good}, {" in "}, {data.at("grite_dir")}});
  page.line({{"  actor   ", Style::dim}, {data.at("actor_name"), Style::actor}});
  page.line({{"  remote  ", Style::dim}, {sync_text(data.at("sync"), page)}});
  page.hint(
      "add work with `grite task create --title TITLE` or `grite import FILE`; take it with `grite claim "
      "task`");
}

}  // namespace

std::vector<Command> init_commands() {
  return {
      {.name = "init",
       .summary = "Set grite up in this clone, and show your actor",
       .description = "It is safe to repeat, and any other command does the same on first use. It changes no "
                      "branch, index or work-tree file. If the remote holds a log, the clone joins it.",
       .examples = {{"In any folder of a git repository", "grite init"}},
       .returns = "`actor_id`, `actor_name`, `grite_dir`, and `sync` as in `status`",
       .handler = init_clone,
       .render = render_init},
  };
}

}  // namespace grite
