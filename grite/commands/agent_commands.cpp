#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>

#include "grite/commands/actors.h"
#include "grite/commands/claiming.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"
#include "grite/os/foreground.h"
#include "grite/presence/keeper.h"
#include "grite/presence/tie.h"

namespace grite {
namespace {

/// The actor that `run` gave. By it, a run within a run tells an inherited GRITE_ACTOR from a chosen one.
constexpr std::string_view kRunActor = "GRITE_RUN_ACTOR";

std::string agent_name(Context& context, const std::filesystem::path& program) {
  if (context.args().has("--actor") || context.args().has("--data-dir")) return choose_actor(context).name;
  std::string chosen = context.env().get("GRITE_ACTOR");
  if (!chosen.empty() && chosen != context.env().get(kRunActor)) return chosen;
  std::string stem = program.filename().string().substr(0, 24);
  std::ranges::replace_if(
      stem, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return fmt::format("{}-{}", stem, context.world().random_id<RequestId>().brief());
}

/// Tells why, and returns the exit code that a shell would.
int report_no_start(Context& context, const std::string& program, int code) {
  constexpr int kNotFound = 127;
  constexpr int kNotRunnable = 126;
  Output output([&](std::string_view text) { context.console().write(Channel::err, text); });
  Page page(output, {});
  page.note({"error"}, fmt::format("cannot run {}: {}", program, std::generic_category().message(code)));
  page.hint("name an executable file, or a program on PATH; for a shell's syntax use `sh -c`");
  output.flush();
  return code == ENOENT ? kNotFound : kNotRunnable;
}

/// The agent's exit code must be passed on, whatever happens around it.
void or_warn(Context& context, std::string_view consequence, const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception& error) {
    context.warn(fmt::format("{}; {}", error.what(), consequence));
  }
}

int run_tied(Context& context, const Site& site, const ProcessSpec& spec) {
  constexpr Duration kCheckKeeper = std::chrono::seconds{2};
  Foreground agent(spec);
  const auto process = identify_process(agent.pid());
  if (!process)
    throw Error(Exit::failure, spec.argv.front() + " was killed before it started", "run it again");
  const Tie tie = new_tie(context.repository(), context.env(), context.caller(), *process);
  const HeldFile running = hold_tie(tie);
  ensure_keeper(site);

  const int fault = agent.start();
  std::optional<int> status;
  while (!(status = agent.wait(kCheckKeeper))) {
    or_warn(context, "claims may have expired", [&] { ensure_keeper(site); });
  }
  or_warn(context, "its claims may last until they expire", [&] { end_tie(site, tie, context.now()); });
  return fault != 0 ? report_no_start(context, spec.argv.front(), fault) : *status;
}

Reply run_agent(Context& context) {
  context.need_own_process();
  require_pid_space();
  ProcessSpec spec{.argv = context.args().all("command"), .dir = context.cwd(), .env = context.env()};
  const Site site = site_of(context);
  const std::string name = agent_name(context, spec.argv.front());
  Caller& caller = context.caller();
  caller.signer = site.engine.keyring().signer(name);
  spec.env.set("GRITE_ACTOR", name);
  spec.env.set(kRunActor, name);

  const int status = run_tied(context, site, spec);
  or_warn(context, "run `grite sync` before deleting this clone", [&] {
    if (site.is_shared(caller)) site.engine.sync(caller);
  });
  return {.exit = status};
}

Reply keep_ties(Context& context) {
  context.need_own_process();
  const std::filesystem::path grite_dir = context.cwd() / context.args().get("dir");
  // Opening a clone that has just been deleted would create it again.
  if (!exists(ties_folder(grite_dir))) return {.exit = 0};
  Clone clone(grite_dir, context.world());
  keep({clone.engine(), context.world(), grite_dir}, context.env(),
       from_unix_ms(context.args().count("called").value()));
  return {.exit = 0};
}

}  // namespace

std::vector<Command> agent_commands() {
  const Renderer nothing_more = [](const Json& /*data*/, Page& /*page*/) {};
  return {
      {.name = "run",
       .summary = "Run an agent, whose claims last as long as it does",
       .description = "CMD gets the terminal, the signals, and an actor in GRITE_ACTOR: a new one, unless "
                      "you name one. All that actor's claims are renewed while CMD lives. However it ends, "
                      "they are released and the clone syncs. The exit code is CMD's: 128 plus the signal if "
                      "it was killed, 127 if it was not found, 126 if it could not start.",
       .parameters = {{"command", Type::file, "CMD", "The program and its arguments, after `--`",
                       Occurs::to_the_end}},
       .examples = {{"Start an agent under a name", "grite run --actor agent-3 -- ./agent.sh --verbose"}},
       .returns = "none; the output is CMD's",
       .handler = run_agent,
       .render = nothing_more},
      {.name = "keep",
       .summary = "Renew and release the claims that are tied to processes",
       .parameters = {{"dir", Type::file, "DIR", "The clone's grite folder", Occurs::once},
                      {"called", Type::count, "TIME", "When it was called for, in Unix ms", Occurs::once}},
       .examples = {{"As grite starts it", "grite keep .git/grite 1735689600000"}},
       .returns = "none",
       .handler = keep_ties,
       .render = nothing_more,
       .hidden = true},
  };
}

}  // namespace grite
