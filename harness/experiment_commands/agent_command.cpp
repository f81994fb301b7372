#include <sys/stat.h>

#include "grite/commands/context.h"
#include "grite/commands/reply.h"
#include "harness/cli/stop.h"
#include "harness/experiment/agent.h"
#include "harness/experiment_commands/experiment_commands.h"

namespace grite::harness {
namespace {

Reply obey_experiment(Context& context) {
  struct stat input {};
  if (::fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode))
    throw Error(Exit::bad_input, "only an experiment starts its agents", "run `grite experiment`");
  catch_stop_signals();
  try {
    experiment::serve_orders(Workplace(context.cwd(), context.env()),
                             experiment::Channel(Fd(::dup(STDIN_FILENO))));
  } catch (const Interrupted&) {
    return {.exit = 1};
  }
  return {.exit = 0};
}

}  // namespace

Command experiment_agent_command() {
  return {.name = "experiment agent",
          .summary = "Be one scripted agent of `grite experiment`",
          .description = "Its standard input is a socket, on which it takes orders and answers them.",
          .handler = obey_experiment,
          .hidden = true};
}

}  // namespace grite::harness
