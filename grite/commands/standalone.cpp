#include "grite/commands/standalone.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "grite/client/programs.h"
#include "grite/client/streams.h"
#include "grite/commands/help.h"
#include "grite/commands/manual.h"
#include "grite/commands/run.h"
#include "grite/commands/table.h"
#include "grite/os/file.h"
#include "grite/os/process.h"
#include "grite/os/system_world.h"

namespace grite {
namespace {

/// This process's own standard streams.
class StandardConsole final : public Console {
 public:
  void write(Channel channel, std::string_view text) override {
    write_all(fd_of(channel), text, channel == Channel::out ? "standard output" : "standard error");
  }

  std::size_t read(std::span<char> buffer) override { return read_standard_input(buffer); }
  bool is_terminal(Channel channel) override { return ::isatty(fd_of(channel)) == 1; }
  std::size_t width() override { return terminal_width(); }

 private:
  static int fd_of(Channel channel) { return channel == Channel::out ? STDOUT_FILENO : STDERR_FILENO; }
};

std::optional<std::string> answer_to(std::string_view question, std::span<const Area> own) {
  if (question == kOverviewQuestion) return overview_of(own);
  if (question == kIndexQuestion) return index_of(own);
  if (question == kSectionsQuestion) return sections_of(own);
  if (question == kManualQuestion) return manual_of(own);
  return std::nullopt;
}

}  // namespace

int run_in_this_process(std::vector<std::string> argv, Clones& clones, std::optional<RequestId> retried) {
  StandardConsole console;
  // A directory that has been deleted leaves this empty, which only a command that needs it minds.
  std::error_code fault;
  const std::filesystem::path cwd = std::filesystem::current_path(fault);
  return run({.argv = std::move(argv),
              .cwd = cwd,
              .env = Environment::of_process(),
              .console = console,
              .request = retried,
              .retry = retried.has_value(),
              .pid = ::getpid(),
              .parent_pid = ::getppid()},
             clones);
}

int run_extension(int argc, char** argv, const std::vector<Area>& own) {
  occupy_standard_streams();
  if (const auto answer = answer_to(argc == 2 ? argv[1] : "", own))
    return std::fputs(answer->c_str(), stdout) < 0 ? 1 : 0;
  add_areas(own);
  SystemWorld world;
  Clones clones(world);
  return run_in_this_process({argv + 1, argv + argc}, clones);
}

std::string ask_extensions(std::string_view question) {
  std::string answers;
  std::string_view last;
  for (const auto& [first_word, name] : kExtensions) {
    if (std::exchange(last, name) == name) continue;
    const bool is_this_one = find_command(first_word) != nullptr || !commands_under(first_word).empty();
    const auto program = is_this_one ? std::nullopt : find_sibling(name);
    if (!program) continue;
    const ProcessResult result = run_process(
        {.argv = {program->path, std::string(question)}, .dir = "/", .env = Environment::of_process()});
    if (result.ok()) answers += result.out;
  }
  return answers;
}

}  // namespace grite
