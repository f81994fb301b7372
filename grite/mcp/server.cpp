#include "grite/mcp/server.h"

#include <sys/signalfd.h>

#include <cerrno>
#include <csignal>

#include "grite/commands/envelope.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"
#include "grite/mcp/line_streams.h"
#include "grite/mcp/session.h"
#include "grite/os/file.h"

namespace grite::mcp {
namespace {

/// For a script that pipes its requests in, and closes the pipe before they are answered.
constexpr Duration kTimeToAnswer = std::chrono::seconds{2};
constexpr Duration kTick{100};

/// Readable once a signal has asked this process to end. Dying at once would leave a check's children
/// running.
Fd catch_ending_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) ::sigaddset(&signals, signal);
  Fd caught(::signalfd(-1, &signals, SFD_CLOEXEC));
  if (!caught) throw file_error("create", "a signalfd", errno);
  ::sigaddset(&signals, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return caught;
}

/// One thread, which only ever waits in poll(2).
class Server {
 public:
  explicit Server(Context& context)
      : toolbox_(context),
        session_(toolbox_, find_command("version")->handler(context).data.at("version"),
                 [this](const Json& message) { streams_.queue(to_text(message)); }),
        signals_(catch_ending_signals()) {}

  void serve() {
    while (is_wanted() && !streams_.input_ended()) turn();
    const Clock::time_point until = Clock::now() + kTimeToAnswer;
    while (is_wanted() && is_busy() && Clock::now() < until) turn();
    leaving_ = true;
    toolbox_.cancel_all();
    while (!toolbox_.idle()) turn();
  }

 private:
  bool is_wanted() const { return signals_ && !streams_.output_ended(); }
  bool is_busy() const { return !toolbox_.idle() || streams_.has_queued(); }

  void turn() {
    std::vector<pollfd> fds = {streams_.input(), streams_.output(), {signals_.get(), POLLIN, 0}};
    if (leaving_) fds[0].fd = -1;
    for (const int fd : toolbox_.exit_fds()) fds.push_back({fd, POLLIN, 0});
    ::poll(fds.data(), fds.size(), is_busy() ? static_cast<int>(kTick.count()) : -1);

    if (fds[2].revents != 0) signals_.reset();
    if (fds[1].revents != 0) streams_.write();
    if (fds[0].revents != 0) {
      for (const auto& line : streams_.read())
        line ? session_.receive(*line) : session_.refuse_long_line(LineStreams::kLongestLine);
    }
    toolbox_.advance();
    session_.report_progress();
  }

  LineStreams streams_;
  Toolbox toolbox_;
  Session session_;
  /// None once a signal has come.
  Fd signals_;
  bool leaving_ = false;
};

Reply serve_client(Context& context) {
  context.need_own_process();
  if (::isatty(STDIN_FILENO) == 1) {
    context.console().write(
        Channel::err, "hint: this is for an MCP client to start (see `grite help mcp`); Ctrl-D ends it\n");
  }
  Server(context).serve();
  return {.exit = 0};
}

}  // namespace

Area area() {
  return {"Agents",
          {{.name = "mcp",
            .summary = "Serve tasks and claims as tools, on standard input and output",
            .description =
                "For an MCP client to start, in the worktree that its agent works in. Its claims are renewed "
                "while it lives, and released when its input closes or it is killed. The first server in a "
                "worktree is that worktree's actor; another there at the same time is an actor of its own.",
            .examples = {{"As a client starts it", "grite mcp"},
                         {"Under a name of your choice", "grite mcp --actor reviewer"}},
            .returns = "none; the output is the protocol's",
            .handler = serve_client,
            .render = [](const Json& /*data*/, Page& /*page*/) {}}}};
}

}  // namespace grite::mcp
