#include <fmt/format.h>

#include "grite/commands/context.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "harness/agent/agent.h"
#include "harness/cli/stop.h"
#include "harness/commands/repair_commands.h"
#include "kernels/commands/request.h"

namespace grite::harness {
namespace {

Reply work_as_agent(Context& context) {
  const Plan plan = decode_plan(Json::parse(context.args().get("plan"), nullptr, false));
  Workplace place(context.cwd(), context.env());
  if (const auto actor = context.args().text("--actor")) place = place.as(*actor);
  catch_stop_signals();
  try {
    const Shift shift = run_agent(place, plan, kernels::host_of(context));
    return {.data = {{"fixed", shift.fixed}, {"unfixed", shift.unfixed}}};
  } catch (const Interrupted&) {
    return {.exit = stopped_status()};
  }
}

void render_shift(const Json& data, Page& page) {
  page.line({{fmt::format("Fixed {}, and gave up {}.", data.at("fixed").size(), data.at("unfixed").size())}});
}

}  // namespace

Command agent_command() {
  return {
      .name = "repair-agent",
      .summary = "Be one agent of `grite repair`",
      .description = "It overwrites every file of the worktree that it runs in.",
      .parameters = {{"plan", Type::word, "PLAN", "What the run tells its agents, as JSON", Occurs::once}},
      .returns = "`fixed` and `unfixed`, the paths that this agent finished and gave up",
      .handler = work_as_agent,
      .render = render_shift,
      .hidden = true};
}

}  // namespace grite::harness
