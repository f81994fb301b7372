#include "grite/client/relay.h"

#include <sys/mman.h>

#include <cerrno>

#include "grite/client/rendezvous.h"
#include "grite/client/streams.h"
#include "grite/os/file.h"
#include "grite/os/system_world.h"

namespace grite {
namespace {

constexpr int kMostDaemonsAsked = 3;
constexpr std::size_t kInputChunk = std::size_t{64} << 10;

/// One try at one daemon.
class Conversation {
 public:
  explicit Conversation(Fd socket) : link_(std::move(socket)) {}

  /// The frame that ended it, or nothing if the daemon went away.
  std::optional<Frame> hold(const Hello& hello) {
    const std::string payload = encode_hello(hello);
    if (payload.size() > kLargestFrame) return Frame{FrameKind::own_process};
    link_.queue(FrameKind::hello, payload);
    link_.send();
    while (const auto frame = link_.receive()) {
      if (frame->kind == FrameKind::out) {
        show(STDOUT_FILENO, frame->payload, "standard output");
      } else if (frame->kind == FrameKind::err) {
        show(STDERR_FILENO, frame->payload, "standard error");
      } else if (frame->kind == FrameKind::want_input) {
        pass_input();
      } else {
        return frame;
      }
    }
    return std::nullopt;
  }

  /// Leaves the streams as they were before it, or throws.
  void undo() const {
    if (has_shown_) {
      throw Error(Exit::daemon, "the daemon ended while it was answering, so the output is cut short",
                  "any change has been made, and `grite log --limit 5` shows it; a query can be run again");
    }
    if (input_.empty()) return;
    const char* name = "a copy of standard input";
    const Fd copy(::memfd_create("input", MFD_CLOEXEC));
    if (!copy) throw file_error("create", name, errno);
    write_all(copy.get(), input_, name);
    if (!input_ended_) write_all(copy.get(), read_all(STDIN_FILENO, "standard input"), name);
    ::lseek(copy.get(), 0, SEEK_SET);
    ::dup2(copy.get(), STDIN_FILENO);
  }

 private:
  void show(int fd, std::string_view text, const char* name) {
    has_shown_ = true;
    write_all(fd, text, name);
  }

  void pass_input() {
    const std::size_t start = input_.size();
    input_.resize(start + kInputChunk);
    input_.resize(start + read_standard_input(std::span(input_).subspan(start)));
    input_ended_ = input_.size() == start;
    link_.queue(FrameKind::input, std::string_view(input_).substr(start));
    link_.send();
  }

  FrameSocket link_;
  std::string input_;
  bool input_ended_ = false;
  bool has_shown_ = false;
};

}  // namespace

Hello make_hello(const Program& core, const Repository& repository, const std::filesystem::path& cwd,
                 std::vector<std::string> argv, Environment env) {
  const bool out_is_terminal = ::isatty(STDOUT_FILENO) == 1;
  auto confined = confinement(env);
  return {.facts = {.build = core.build,
                    .request = SystemWorld().random_id<RequestId>(),
                    .pid = ::getpid(),
                    .parent_pid = ::getppid(),
                    .width = static_cast<std::uint32_t>(out_is_terminal ? terminal_width() : 0),
                    .out_is_terminal = out_is_terminal,
                    .err_is_terminal = ::isatty(STDERR_FILENO) == 1},
          .confinement = std::move(confined),
          .cwd = cwd,
          .root = repository.root(),
          .common_dir = repository.common_dir,
          .grite_dir = repository.grite_dir,
          .argv = std::move(argv),
          .env = std::move(env)};
}

std::optional<int> relay(const Program& core, Hello& hello) {
  for (int asked = 0; asked < kMostDaemonsAsked; ++asked) {
    DaemonContact connection = reach_daemon(hello.grite_dir, core);
    if (!connection.socket) break;
    Conversation conversation(std::move(connection.socket));
    const std::optional<Frame> last = conversation.hold(hello);
    if (last && last->kind == FrameKind::exit && last->payload.size() == 1)
      return static_cast<std::uint8_t>(last->payload.front());
    conversation.undo();
    if (last && last->kind == FrameKind::own_process) break;
    if (!last || last->kind != FrameKind::again) hello.facts.retry = 1;
    if (connection.started) break;
  }
  return std::nullopt;
}

}  // namespace grite
