#include "miner/board/pulse.h"

#include <sys/eventfd.h>

#include <system_error>

#include "grite/presence/lookout.h"

namespace grite::board {
namespace {

constexpr Duration kShortestBeat{100};

std::optional<Timestamp> next_expiry(const View& view, Timestamp now) {
  std::optional<Timestamp> next;
  view.each_claimed([&](const Entry& entry) {
    const Turn* turn = entry.standing.current();
    if (turn != nullptr && turn->live(now) && (!next || turn->lease.end() < *next)) next = turn->lease.end();
    return true;
  });
  return next;
}

}  // namespace

Pulse::Pulse() : stop_(::eventfd(0, EFD_CLOEXEC)) {
  if (!stop_) throw std::system_error(errno, std::generic_category(), "eventfd");
}

Pulse::Beat Pulse::last() const {
  const std::lock_guard guard(mutex_);
  return last_;
}

void Pulse::follow(const Site& site, const Caller& caller, const std::function<void()>& on_beat) {
  Lookout lookout(site, caller);
  std::optional<CommitId> commit;
  std::optional<Timestamp> expiry;
  bool joined = false;
  for (;;) {
    const Timestamp now = site.world.now();
    const bool was_joined = std::exchange(joined, site.engine.joined());
    bool changed = joined != was_joined || (expiry && *expiry <= now) || lookout.trouble() != last().trouble;
    site.engine.read([&](const View& view) {
      changed = changed || view.commit() != commit;
      commit = view.commit();
      if (changed) expiry = next_expiry(view, now);
    });
    if (changed) {
      const std::lock_guard guard(mutex_);
      last_ = {last_.number + 1, lookout.trouble()};
      on_beat();
    }
    if (stops_within(changed ? kShortestBeat : Duration{})) return;
    lookout.wait(expiry, {{stop_.get(), POLLIN, 0}});
  }
}

void Pulse::stop() const {
  ::eventfd_write(stop_.get(), 1);
}

bool Pulse::stops_within(Duration time) const {
  pollfd stop = {stop_.get(), POLLIN, 0};
  return ::poll(&stop, 1, static_cast<int>(time.count())) > 0;
}

}  // namespace grite::board
