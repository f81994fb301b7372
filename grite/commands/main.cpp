#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>

#include "grite/commands/run.h"
#include "grite/os/file.h"
#include "grite/os/system_world.h"

namespace grite {
namespace {

/// This process's own standard streams.
class StandardConsole final : public Console {
 public:
  void write(Channel channel, std::string_view text) override {
    write_all(fd_of(channel), text, channel == Channel::out ? "standard output" : "standard error");
  }

  std::size_t read(std::span<char> buffer) override {
    for (;;) {
      const ssize_t count = ::read(STDIN_FILENO, buffer.data(), buffer.size());
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) throw file_error("read", "standard input", errno);
    }
  }

  bool is_terminal(Channel channel) override { return ::isatty(fd_of(channel)) == 1; }

  std::size_t width() override {
    winsize size{};
    return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
  }

 private:
  static int fd_of(Channel channel) { return channel == Channel::out ? STDOUT_FILENO : STDERR_FILENO; }
};

/// A closed standard stream would otherwise be the next file opened, and output would go into the store.
void occupy_standard_streams() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

}  // namespace
}  // namespace grite

int main(int argc, char** argv) {
  grite::occupy_standard_streams();
  grite::StandardConsole console;
  grite::SystemWorld world;
  grite::Clones clones(world);
  // A directory that has been deleted leaves this empty, which only a command that needs it minds.
  std::error_code fault;
  const std::filesystem::path cwd = std::filesystem::current_path(fault);
  return grite::run({.argv = {argv + 1, argv + argc},
                     .cwd = cwd,
                     .env = grite::Environment::of_process(),
                     .console = console,
                     .pid = ::getpid(),
                     .parent_pid = ::getppid()},
                    clones);
}
