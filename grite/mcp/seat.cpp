#include "grite/mcp/seat.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/commands/refusal.h"
#include "grite/event/hash.h"
#include "grite/os/file.h"
#include "grite/presence/keeper.h"
#include "grite/presence/tie.h"

namespace grite::mcp {

Seat::Seat(Context& context)
    : site_{context.clone().engine(), context.world(), context.repository().grite_dir} {
  const std::string of_shell = context.env().get("GRITE_ACTOR");
  actor_ = context.args().text("--actor").value_or(of_shell);
  differs_from_shell_ = actor_ != of_shell;
  if (actor_.empty()) {
    const Repository& repository = context.repository();
    const std::string first = site_.engine.keyring().default_name(repository.worktree, repository.folder);
    const std::filesystem::path folder = site_.grite_dir / "servers";
    make_directories(folder);
    for (int number = 1; !lock_; ++number) {
      actor_ = number == 1 ? first : fmt::format("{}-{}", first, number);
      lock_ = FileLock::try_acquire(folder / hash_of<RequestId>(actor_).hex());
    }
    differs_from_shell_ = actor_ != first;
  }
  await_predecessor();
}

// A restarted server could otherwise claim what its actor still holds, and lose it to the keeper at once.
void Seat::await_predecessor() const {
  constexpr Duration kStep{20};
  constexpr int kMostSteps = 100;
  const auto is_ending = [&](const Tie& tie) {
    return tie.actor.name == actor_ && is_of_this_space(tie) && !is_alive(tie.process);
  };
  ensure_keeper(site_);
  for (int step = 0; step < kMostSteps && std::ranges::any_of(load_ties(site_.grite_dir), is_ending); ++step)
    site_.world.sleep(kStep);
}

std::string Seat::short_id(const std::string& subject) const {
  std::string id = subject;
  if (TaskId::parse(subject))
    site_.engine.read([&](const View& view) { id = grite::short_id(view, subject); });
  return id;
}

void Seat::tell(const Json& data) {
  for (const char* place : {"/claim/id", "/next/claim/id"}) {
    if (const Json::json_pointer pointer(place); data.contains(pointer))
      told_.insert(data.at(pointer).get<std::string>());
  }
}

void Seat::disown_untold() {
  const auto self = identify_process(::getpid());
  for (Tie& tie : load_ties(site_.grite_dir)) {
    if (!is_of_this_space(tie) || tie.process != self || !tie.request) continue;
    std::vector<Event> events;
    site_.engine.read([&](const View& view) { events = view.events_of(tie.request.value()); });
    if (std::ranges::any_of(events, [&](const Event& event) { return told_.contains(event.id.hex()); }))
      continue;
    // The keeper reads a tie once, so this is a new one, to a process that never lived.
    tie.file += "-untold";
    tie.process.started.clear();
    hold_tie(tie);
  }
  ensure_keeper(site_);
}

}  // namespace grite::mcp
