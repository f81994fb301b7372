#include "grite/mcp/running_command.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <cerrno>
#include <csignal>
#include <nlohmann/json.hpp>

#include "grite/base/text.h"
#include "grite/client/programs.h"
#include "grite/os/file.h"

namespace grite::mcp {
namespace {

constexpr const char* kOutputName = "a command's output";
constexpr Duration kTimeToStop{1500};

Fd output_file() {
  Fd file(::memfd_create("output", MFD_CLOEXEC));
  if (!file) throw file_error("create", kOutputName, errno);
  return file;
}

/// Through the thin client, so that the daemon serves it, and syncs what it writes.
ProcessSpec as_client(ProcessSpec spec) {
  spec.argv.insert(spec.argv.begin(), {installed_grite(), "--json"});
  spec.die_with_parent = true;
  return spec;
}

}  // namespace

RunningCommand::RunningCommand(ProcessSpec spec)
    : out_(output_file()),
      err_(output_file()),
      child_(as_client(std::move(spec)), {open_file("/dev/null", O_RDONLY).get(), out_.get(), err_.get()}) {}

void RunningCommand::stop() {
  if (kill_at_) return;
  child_.signal_group(SIGTERM);
  kill_at_ = Clock::now() + kTimeToStop;
}

bool RunningCommand::has_ended() const {
  if (kill_at_ && Clock::now() >= *kill_at_) child_.signal_group(SIGKILL);
  return child_.has_exited();
}

Json RunningCommand::envelope() {
  const int status = child_.wait();
  const int stream = (status == 0 ? out_ : err_).get();
  ::lseek(stream, 0, SEEK_SET);
  const std::string text = read_all(stream, kOutputName);
  const auto lines = split(text, '\n');
  const std::string_view last = lines.empty() ? "" : lines.back();
  Json envelope = Json::parse(last, nullptr, false);
  if (envelope.contains(status == 0 ? "data" : "error")) return envelope;
  throw Error(Exit::failure, fmt::format("the command ended with status {} and no answer. {}", status, last),
              "it may have taken effect: look before you call again");
}

}  // namespace grite::mcp
