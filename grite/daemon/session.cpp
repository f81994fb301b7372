#include "grite/daemon/session.h"

#include <sys/socket.h>

#include <algorithm>

#include "grite/base/error.h"
#include "grite/commands/context.h"
#include "grite/commands/run.h"

namespace grite {
namespace {

/// Output waits until there is this much, so a usual answer and its exit code arrive whole or not at all.
constexpr std::size_t kOutputChunk = std::size_t{64} << 10;

/// The standard streams of a client.
class ClientConsole final : public Console {
 public:
  ClientConsole(FrameSocket& link, const Hello::Facts& facts) : link_(link), facts_(facts) {}

  void write(Channel channel, std::string_view text) override {
    while (!text.empty()) {
      const std::string_view part = text.substr(0, kOutputChunk);
      text.remove_prefix(part.size());
      link_.queue(channel == Channel::out ? FrameKind::out : FrameKind::err, part);
      if (link_.queued() >= kOutputChunk && !link_.send()) throw gone();
    }
  }

  std::size_t read(std::span<char> buffer) override {
    if (input_.empty()) {
      const timeval no_limit{};
      ::setsockopt(link_.fd(), SOL_SOCKET, SO_RCVTIMEO, &no_limit, sizeof no_limit);
      link_.queue(FrameKind::want_input);
      const auto frame = link_.send() ? link_.receive() : std::nullopt;
      if (!frame || frame->kind != FrameKind::input) throw gone();
      input_ = frame->payload;
    }
    const std::size_t count = input_.copy(buffer.data(), buffer.size());
    input_.remove_prefix(count);
    return count;
  }

  bool is_terminal(Channel channel) override {
    return (channel == Channel::out ? facts_.out_is_terminal : facts_.err_is_terminal) != 0;
  }

  std::size_t width() override { return facts_.width; }

 private:
  static Error gone() { return {Exit::daemon, "the client has gone"}; }

  FrameSocket& link_;
  const Hello::Facts& facts_;
  std::string_view input_;
};

}  // namespace

std::shared_ptr<const Visit> serve_command(FrameSocket& link, Hello hello, Clones& clones) {
  ClientConsole console(link, hello.facts);
  Invocation invocation{.argv = std::move(hello.argv),
                        .cwd = std::move(hello.cwd),
                        .env = std::move(hello.env),
                        .console = console,
                        .request = hello.facts.request,
                        .retry = hello.facts.retry != 0,
                        .pid = hello.facts.pid,
                        .parent_pid = hello.facts.parent_pid,
                        .in_daemon = true};
  try {
    const char code = static_cast<char>(run(invocation, clones));
    link.queue(FrameKind::exit, {&code, 1});
  } catch (const NeedsOwnProcess&) {
    link.drop_queued();
    link.queue(FrameKind::own_process);
  }
  const bool told = link.send();

  auto visit =
      std::make_shared<const Visit>(Visit{.root = std::move(hello.root),
                                          .common_dir = std::move(hello.common_dir),
                                          .grite_dir = std::move(hello.grite_dir),
                                          .env = std::move(invocation.env),
                                          .offline = std::ranges::count(invocation.argv, "--offline") > 0});
  if (!told)
    release_untold_claims(clones.open(visit->grite_dir), clones.world(), *visit, hello.facts.request);
  return visit;
}

}  // namespace grite
