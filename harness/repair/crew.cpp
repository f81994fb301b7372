#include "harness/repair/crew.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <csignal>

#include "grite/base/text.h"
#include "grite/commands/render.h"
#include "grite/os/file.h"
#include "harness/cli/stop.h"

namespace grite::harness {

Crew::Crew(Plan plan, std::string prefix, Seating seating, std::filesystem::path logs, Progress& progress)
    : plan_(std::move(plan)),
      prefix_(std::move(prefix)),
      seating_(std::move(seating)),
      logs_(std::move(logs)),
      progress_(progress) {}

Crew::Member Crew::seat() {
  throw_if_interrupted();
  std::string name = prefix_ + std::to_string(++started_);
  Workplace place = seating_(name).as(name);
  return {std::move(name), std::move(place), nullptr};
}

void Crew::launch(Member member) {
  const Fd log = open_file(logs_ / (member.name + ".log"), O_WRONLY | O_CREAT | O_APPEND);
  const ProcessSpec spec{.argv = {member.place.program(), "repair-agent", encode(plan_).dump()},
                         .dir = member.place.dir(),
                         .env = member.place.env(),
                         .die_with_parent = true};
  member.process =
      std::make_unique<Child>(spec, std::array{open_file("/dev/null", O_RDONLY).get(), log.get(), log.get()});
  members_.push_back(std::move(member));
}

void Crew::start(std::size_t count, std::size_t spares) {
  spares_ = spares;
  std::vector<Member> seated;
  while (seated.size() < count) {
    progress_.show({fmt::format("setting up agent {} of {}", seated.size() + 1, count)});
    seated.push_back(seat());
  }
  for (Member& member : seated) launch(std::move(member));
}

void Crew::wait_for_any(Duration at_most) const {
  std::vector<pollfd> ends;
  ends.reserve(members_.size());
  for (const Member& member : members_) ends.push_back({member.process->exit_fd(), POLLIN});
  ::poll(ends.data(), ends.size(), static_cast<int>(at_most.count()));
}

int Crew::bury(Member& member) {
  member.process->signal_group(SIGKILL);
  const int status = member.process->wait();
  // The claim's tie would free it too, but not before the run has ended.
  if (status == 0 || !exists(member.place.dir())) return status;
  const Answer status_now = member.place.ask({"status"});
  for (const Json& claim : status_now.ok() ? status_now.data.at("claims") : Json::array()) {
    if (claim.at("actor_name") == member.name && claim.at("task_id").is_string())
      member.place.ask(
          {"release", claim.at("task_id"), "--note", fmt::format("Its agent ended with status {}", status)});
  }
  return status;
}

bool Crew::tend(Duration at_most) {
  if (!members_.empty()) wait_for_any(at_most);
  for (std::size_t i = members_.size(); i-- > 0;) {
    if (!members_[i].process->has_exited()) continue;
    Member member = std::move(members_[i]);
    members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(i));
    const int status = bury(member);
    if (status == 0) continue;
    constexpr std::size_t kLinesQuoted = 2;
    const std::string said = to_utf8(last_lines(read_file(logs_ / (member.name + ".log")), kLinesQuoted));
    deaths_.push_back(
        fmt::format("{} ended with status {}{}{}", member.name, status, said.empty() ? "" : ": ", said));
    progress_.say({{deaths_.back(), Style::warning}});
    if (spares_ == 0) continue;
    --spares_;
    launch(seat());
  }
  return !members_.empty();
}

void Crew::stop() {
  constexpr Duration kTimeToRelease = std::chrono::seconds(10);
  constexpr int kPollMs = 50;
  const auto until = std::chrono::steady_clock::now() + kTimeToRelease;
  // Not the group: a `grite` or git that the agent runs should finish.
  for (const Member& member : members_) ::kill(member.process->pid(), SIGTERM);
  for (Member& member : members_) {
    while (!member.process->has_exited() && std::chrono::steady_clock::now() < until) {
      pollfd end{member.process->exit_fd(), POLLIN};
      ::poll(&end, 1, kPollMs);
    }
    try {
      bury(member);
    } catch (const std::exception& error) {
      deaths_.push_back(fmt::format("the claims of {} may be left: {}", member.name, error.what()));
    }
  }
  members_.clear();
}

}  // namespace grite::harness
