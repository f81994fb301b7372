#include <poll.h>
#include <sys/syscall.h>

#include <csignal>

#include "grite/client/relay.h"
#include "grite/client/rendezvous.h"
#include "grite/commands/background.h"
#include "grite/commands/context.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

/// Longer than the daemon waits for the commands that are under way.
constexpr Duration kTimeToStop = std::chrono::seconds{5};
/// Whoever adopted the daemon may never collect it.
constexpr Duration kTimeToBeCollected{100};
constexpr int kTriesToStart = 3;

/// With the Rust grite's fields, both as it prints them and as its manual has them.
Json encode_daemon(const Repository& repository, std::optional<pid_t> pid) {
  const Json endpoint = pid ? Json(daemon_address(repository.grite_dir)) : Json();
  Json data = {{"running", pid.has_value()}, {"pid", pid > 0 ? Json(*pid) : Json()}, {"endpoint", endpoint}};
  Json nested = data;
  Json& workers = nested["workers"] = Json::array();
  if (pid) {
    workers.push_back({{"repo_root", repository.root().string()},
                       {"actor_id", nullptr},
                       {"data_dir", repository.grite_dir.string()}});
  }
  data.update({{"ipc_endpoint", endpoint}, {"daemon", std::move(nested)}});
  return data;
}

Reply daemon_status(Context& context) {
  // A process that opens and closes the daemon's pid file loses its own lock on it.
  context.need_own_process();
  return {.data = encode_daemon(context.repository(), daemon_pid(context.repository().grite_dir))};
}

/// Whether a daemon answered a request that does nothing.
bool ping_daemon(Context& context, const Program& core) {
  FrameSocket link(reach_daemon(context.repository().grite_dir, core).socket);
  link.queue(FrameKind::hello,
             encode_hello(make_hello(core, context.repository(), context.cwd(), {"version"}, context.env())));
  const auto answer = link.send() ? link.receive() : std::nullopt;
  return answer && answer->kind != FrameKind::again;
}

/// Applies --idle-timeout to the daemon that has answered.
Reply started_daemon(Context& context, bool is_new, Duration usual_idle) {
  const auto pid = daemon_pid(context.repository().grite_dir);
  Store& store = context.clone().store();
  if (const auto idle = context.args().duration("--idle-timeout"); idle && pid > 0)
    override_idle(store, *pid, *idle);
  const Duration idle = idle_override(store, pid.value_or(0)).value_or(usual_idle);
  Json data = encode_daemon(context.repository(), pid);
  data.update(
      {{"started", is_new}, {"idle_timeout_secs", std::chrono::ceil<std::chrono::seconds>(idle).count()}});
  return {.data = std::move(data)};
}

Reply start_daemon(Context& context) {
  context.need_own_process();
  const Duration usual_idle = DaemonSettings::from(context.settings()).idle;
  const bool is_new = !daemon_pid(context.repository().grite_dir);
  const auto core = find_sibling(kCoreProgram);
  for (int tries = 0; core && tries < kTriesToStart; ++tries) {
    if (ping_daemon(context, *core)) return started_daemon(context, is_new, usual_idle);
  }
  throw Error(Exit::daemon, "cannot start a daemon in " + context.repository().grite_dir.string(),
              "daemon.log there may say why, or the folder allows no socket; commands work without a daemon");
}

bool comes_true(World& world, Duration patience, const std::function<bool()>& condition) {
  constexpr Duration kStep{2};
  for (Duration waited{}; !condition(); waited += kStep) {
    if (waited >= patience) return false;
    world.sleep(kStep);
  }
  return true;
}

Reply stop_daemon(Context& context) {
  context.need_own_process();
  const std::filesystem::path& dir = context.repository().grite_dir;
  // A daemon that is only starting has a socket already, and one in another pid namespace has no pid here.
  FrameSocket link(connect_to_daemon(dir));
  const auto pid = daemon_pid(dir);
  const Fd process(pid > 0 ? static_cast<int>(::syscall(SYS_pidfd_open, *pid, 0)) : -1);
  link.queue(FrameKind::stop);
  const bool asked = link.send();
  if (!asked && pid > 0) ::kill(*pid, SIGTERM);
  // From another pid namespace this is the only way to ask.
  if (!asked && pid == 0) ::unlink((dir / kDaemonSocket).c_str());

  const auto is_gone = [&] {
    const auto has_ended = [](int fd) {
      pollfd end{fd, POLLIN};
      return fd < 0 || ::poll(&end, 1, 0) == 1;
    };
    return has_ended(link.fd()) && has_ended(process.get()) && (!pid || daemon_pid(dir) != pid);
  };
  if (!comes_true(context.world(), kTimeToStop, is_gone)) {
    if (pid > 0 && daemon_pid(dir) == pid) ::kill(*pid, SIGKILL);
    if (!comes_true(context.world(), kTimeToStop, is_gone))
      throw Error(Exit::daemon, "the daemon does not stop",
                  "it may be another user's; `kill -9` loses nothing");
  }
  if (pid > 0) comes_true(context.world(), kTimeToBeCollected, [&] { return ::kill(*pid, 0) != 0; });
  return {.data = {{"running", false}, {"pid", nullptr}, {"stopped", asked || pid.has_value()}}};
}

void render_daemon(const Json& data, Page& page) {
  if (data.value("stopped", false)) return page.line({{"Stopped the daemon."}});
  if (!data.at("running")) return page.line({{"No daemon is running."}});
  page.line({{"The daemon is running", Style::good},
             {data.at("pid").is_null() ? " in another pid namespace" : ", pid " + data.at("pid").dump()}});
}

}  // namespace

std::vector<Command> daemon_commands() {
  return {
      {.name = "daemon start",
       .summary = "Start this clone's daemon, unless it runs",
       .description = "Any other command starts it too, unless GRITE_NO_DAEMON is 1. It exits by itself once "
                      "it has been idle for grite.idle (default: 10m).",
       .parameters = {{"--idle-timeout", Type::duration, "DURATION",
                       "In place of grite.idle, for this daemon; 0 is never"}},
       .examples = {{"So that the first command is fast too", "grite daemon start"}},
       .returns =
           "`running`, `pid` (or null), `endpoint`, `started` (false if it ran already), `idle_timeout_secs`",
       .handler = start_daemon,
       .render = render_daemon},
      {.name = "daemon stop",
       .summary = "Stop the daemon, and return when it is gone",
       .description = "Commands that are under way finish, in the daemon or without it. It sends nothing to "
                      "the remote. It is no error if no daemon runs.",
       .examples = {{"Leave nothing unsent and nothing running", "grite sync && grite daemon stop"}},
       .returns = "`running`, `pid` (null), `stopped` (false if none ran)",
       .handler = stop_daemon,
       .render = render_daemon},
      {.name = "daemon status",
       .summary = "Show whether the daemon runs",
       .examples = {{"It never starts one", "grite daemon status"}},
       .returns = "`running`, `pid` (or null), `endpoint` (its socket, or null)",
       .handler = daemon_status,
       .render = render_daemon},
  };
}

}  // namespace grite
