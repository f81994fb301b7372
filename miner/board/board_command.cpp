#include "miner/board/board_command.h"

#include <fmt/format.h>

#include <cstdlib>
#include <future>

#include "grite/base/error.h"
#include "grite/commands/claiming.h"
#include "grite/commands/envelope.h"
#include "grite/commands/page_options.h"
#include "grite/commands/reply.h"
#include "grite/os/process.h"
#include "miner/board/routes.h"

namespace grite::board {
namespace {

using Token = Id<struct TokenTag, 16>;

constexpr std::chrono::seconds kPatienceAtExit{1};

std::uint16_t port_wanted(const Arguments& args) {
  const std::int64_t port = args.count("--port").value_or(0);
  if (port > UINT16_MAX)
    throw Error(Exit::bad_input, fmt::format("--port goes up to 65535, not {}", port),
                "leave it out for a free one");
  return static_cast<std::uint16_t>(port);
}

/// The browser may outlive the board, so it is not waited for and gets none of its streams.
void open_in_browser(Context& context, const std::string& url) {
  const std::string chosen = context.env().get("BROWSER");
  const std::string name = chosen.empty() ? "xdg-open" : chosen;
  const auto program = find_program(name, context.cwd(), context.env());
  if (!program)
    return context.warn(fmt::format("there is no program {}: open the URL yourself, or set BROWSER", name));
  run_process({.argv = {"/bin/sh", "-c", R"("$0" "$1" >/dev/null 2>&1 &)", *program, url},
               .dir = context.cwd(),
               .env = context.env()});
}

void show_on(Context& context, Channel channel, const std::function<void(Output&, Page&)>& writer) {
  Output output([&](std::string_view text) { context.console().write(channel, text); });
  Page page(output, page_options(context.invocation(), channel, context.now()));
  writer(output, page);
  output.flush();
}

void announce(Context& context, const std::string& url, std::uint16_t port) {
  const std::vector<std::string> warnings = context.take_warnings();
  if (context.args().has("--json")) {
    Reply reply{.data = {{"url", url}, {"port", port}}};
    if (!warnings.empty()) reply.data["warnings"] = warnings;
    return show_on(context, Channel::out,
                   [&](Output& output, Page&) { write_success(reply, nullptr, output); });
  }
  show_on(context, Channel::out, [&](Output&, Page& page) { page.line({{url, Style::bold}}); });
  show_on(context, Channel::err, [&](Output&, Page& page) {
    for (const std::string& warning : warnings) page.note({"warning", Style::warning}, warning);
    page.hint("open that in a browser; Ctrl-C ends the board");
  });
}

void serve(HttpServer& server, Pulse& pulse, const Site& site, const Caller& caller) {
  std::future<void> following = std::async(std::launch::async, [&] {
    try {
      pulse.follow(site, caller, [&] { server.wake(); });
    } catch (...) {
      server.stop();
      throw;
    }
  });
  try {
    server.run();
  } catch (...) {
    pulse.stop();
    throw;
  }
  pulse.stop();
  // A fetch from a silent remote cannot be called off, and may be killed at any moment without harm.
  if (following.wait_for(kPatienceAtExit) != std::future_status::ready) std::_Exit(0);
  following.get();
}

Reply run_board(Context& context) {
  const std::uint16_t port = port_wanted(context.args());
  const Site site = site_of(context);
  Pulse pulse;
  const Routes routes{.engine = site.engine,
                      .pulse = pulse,
                      .encoder = [&] { return context.encoder(); },
                      .source = context.repository().folder,
                      .token = context.world().random_id<Token>().hex()};
  HttpServer server(port, routes);
  const std::string url = fmt::format("http://127.0.0.1:{}/?token={}", server.port(), routes.token);
  if (context.args().has("--open")) open_in_browser(context, url);
  announce(context, url, server.port());
  serve(server, pulse, site, context.caller());
  return {.exit = 0};
}

}  // namespace

Command board_command() {
  return {
      .name = "board",
      .summary = "Serve a live page of tasks, claims and collisions",
      .description =
          "It prints a URL with a random token, and runs until Ctrl-C. The page is read-only, and is served "
          "only to this machine. A joined clone fetches every few seconds. docs/board.md has the details.",
      .parameters = {{"--port", Type::count, "N", "Listen on this port (default: a free one)"},
                     {"--open", Type::flag, "", "Open the page with $BROWSER, or else xdg-open"}},
      .examples = {{"Watch the fleet in a browser", "grite board --open"},
                   {"On a port that `ssh -L 7420:127.0.0.1:7420` forwards", "grite board --port 7420"}},
      .returns = "`url` and `port`, as soon as it listens",
      .handler = run_board,
      .render = [](const Json& /*data*/, Page& /*page*/) {}};
}

}  // namespace grite::board
