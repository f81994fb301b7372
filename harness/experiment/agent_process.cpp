#include "harness/experiment/agent_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <csignal>

#include "grite/os/file.h"

namespace grite::harness::experiment {
namespace {

std::pair<Fd, Fd> socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw file_error("open", "a socket to an agent", errno);
  return {Fd(ends[0]), Fd(ends[1])};
}

Child start_agent(const Workplace& clone, const Fd& socket) {
  const Fd nowhere = open_file("/dev/null", O_WRONLY);
  return Child({.argv = {clone.program(), "experiment", "agent"},
                .dir = clone.dir(),
                .env = clone.env(),
                .die_with_parent = true},
               {socket.get(), nowhere.get(), nowhere.get()});
}

}  // namespace

AgentProcess::AgentProcess(const Workplace& clone, std::string name, std::pair<Fd, Fd> sockets)
    : name_(std::move(name)),
      child_(start_agent(clone, sockets.second)),
      channel_(std::move(sockets.first)) {}

AgentProcess::AgentProcess(const Workplace& clone, const Briefing& briefing)
    : AgentProcess(clone, briefing.name, socket_pair()) {
  tell(encode_briefing(briefing));
}

AgentProcess::~AgentProcess() {
  constexpr int kPatienceMs = 3000;
  dismiss();
  pollfd ended = {child_.exit_fd(), POLLIN, 0};
  if (ended.fd >= 0) ::poll(&ended, 1, kPatienceMs);
}

Json AgentProcess::hear() {
  std::optional<Json> reply = channel_.receive();
  if (!reply) throw Error(Exit::failure, name_ + " ended without an answer");
  if (reply->contains("error"))
    throw Error(Exit::failure, fmt::format("{}: {}", name_, reply->at("error").get<std::string>()));
  busy_ += std::chrono::microseconds{reply->at("us").get<std::int64_t>()};
  return std::move(reply->at("answer"));
}

void AgentProcess::kill() const {
  child_.signal_group(SIGKILL);
}

void AgentProcess::dismiss() {
  channel_.close();
  child_.signal_group(SIGTERM);
}

}  // namespace grite::harness::experiment
