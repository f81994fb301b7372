#include "grite/presence/keeper.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <list>

#include "grite/client/programs.h"
#include "grite/os/file.h"
#include "grite/os/file_lock.h"
#include "grite/os/folder_watch.h"
#include "grite/presence/lookout.h"
#include "grite/presence/tie.h"
#include "grite/presence/upkeep.h"

namespace grite {
namespace {

constexpr Duration kKeeperTick{500};
/// In a busy clone the log changes all the time.
constexpr Duration kKeeperRest{50};
/// `grite run` ends its own tie, unless it has been stopped.
constexpr Duration kLeftToRun{1000};

std::filesystem::path keeper_lock(const Site& site) {
  return site.grite_dir / fmt::format("keeper-{}.lock", tie_prefix());
}

bool has_ties(const Site& site) {
  return std::ranges::any_of(finished_names(ties_folder(site.grite_dir)), [](const std::string& name) {
    return !tie_prefix().empty() && name.starts_with(tie_prefix());
  });
}

bool is_running(const std::future<void>& job) {
  return job.valid() && job.wait_for(Duration{}) != std::future_status::ready;
}

/// Only looks and decides. All that may block runs on threads of its own, so that a remote that hangs for one
/// tie delays no other's release.
class Keeper {
 public:
  Keeper(const Site& site, const Environment& env)
      : site_(site),
        env_(env),
        lock_inode_(stamp_file(keeper_lock(site)).inode),
        watch_({ties_folder(site.grite_dir), log_head_folder(site.grite_dir)}) {}

  /// Returns false if the clone was deleted.
  bool serve(Timestamp called) {
    for (Timestamp now = called; clone_exists(); now = site_.world.now()) {
      next_look_ = site_.world.now() + kKeeperTick;
      guarded([&] { look(now); });
      if (charges_.empty()) return true;
      std::vector<pollfd> exits;
      for (const Charge& charge : charges_) {
        if (!charge.ended) exits.push_back({charge.exit_fd.get(), POLLIN, 0});
      }
      site_.world.sleep(kKeeperRest);
      watch_.wait(next_look_ - site_.world.now(), std::move(exits));
    }
    return false;
  }

 private:
  struct Charge {
    Tie tie;
    Fd exit_fd;
    std::optional<Timestamp> ended;
    /// Its file has been removed.
    bool gone = false;
    Timestamp next_renewal;
    std::future<void> renewing;
    std::future<void> ending;
  };

  bool clone_exists() const { return stamp_file(keeper_lock(site_)).inode == lock_inode_; }

  /// Nobody reads the keeper's streams, so its last failure goes to a file. What failed is tried again.
  void guarded(const std::function<void()>& work) const {
    try {
      work();
    } catch (const std::exception& error) {
      if (!clone_exists()) return;
      const std::string line = fmt::format("{} {}\n", format_rfc3339(site_.world.now()), error.what());
      try {
        replace_file(site_.grite_dir / "keeper.log", line);
      } catch (const Error&) {
        return;
      }
    }
  }

  std::future<void> in_background(std::function<void()> work) const {
    return std::async(std::launch::async, [this, work = std::move(work)] { guarded(work); });
  }

  void look(Timestamp now) {
    take_on_new_ties();
    for (Charge& charge : charges_) {
      charge.gone = !exists(charge.tie.file);
      if (!charge.ended && !is_alive(charge.tie.process)) charge.ended = now;
      if (!charge.gone && charge.tie.request && !charge.tie.claims && !is_held(charge.tie.file))
        seal(charge.tie);
    }
    std::vector<Entry> claimed;
    site_.engine.read([&](const View& view) {
      claimed.clear();
      view.each_claimed([&](const Entry& entry) {
        if (entry.standing.in(Phase::claimed) != nullptr) claimed.push_back(entry);
        return true;
      });
    });
    for (Charge& charge : charges_) {
      if (charge.gone || (charge.tie.request && !charge.tie.claims)) continue;
      charge.ended ? end(charge) : renew(charge, claimed);
    }
    charges_.remove_if([](const Charge& charge) {
      return charge.gone && !is_running(charge.renewing) && !is_running(charge.ending);
    });
  }

  void take_on_new_ties() {
    for (Tie& tie : load_ties(site_.grite_dir)) {
      const auto is_it = [&](const Charge& charge) { return charge.tie.file == tie.file; };
      if (!is_of_this_space(tie) || std::ranges::any_of(charges_, is_it)) continue;
      Fd exit_fd = open_exit_fd(tie.process.pid);
      charges_.push_back({std::move(tie), std::move(exit_fd)});
    }
  }

  /// Its claimant has finished, or was killed. Either way the log tells what it won.
  void seal(Tie& tie) const {
    std::vector<EventId> claims;
    site_.engine.read([&](const View& view) {
      claims.clear();
      for (const Event& event : view.events_of(tie.request.value())) {
        if (event.as<Claim>() != nullptr) claims.push_back(event.id);
      }
    });
    tie.claims = std::move(claims);
    save_tie(tie);
  }

  void end(Charge& charge) {
    const bool left_to_run =
        site_.world.now() - charge.ended.value() < kLeftToRun && is_held(charge.tie.file);
    if (left_to_run || is_running(charge.ending)) return;
    charge.ending = in_background([this, tie = charge.tie, ended = charge.ended.value()] {
      if (end_tie(site_, tie, ended) > 0) push_for(site_, tie, env_);
    });
  }

  void renew(Charge& charge, const std::vector<Entry>& claimed) {
    const Timestamp now = site_.world.now();
    std::vector<Entry> due;
    Duration retry = std::chrono::seconds{30};
    bool covers_any = false;
    for (const Entry& entry : claimed) {
      const Turn& claim = *entry.standing.current();
      if (!charge.tie.covers(claim)) continue;
      covers_any = true;
      const Duration half = (claim.lease.stated_end - claim.lease.start) / 2;
      if (const Timestamp at = claim.lease.end() - half; at > now) {
        next_look_ = std::min(next_look_, at);
      } else {
        due.push_back(entry);
        retry = std::min(retry, half / 4);
      }
    }
    if (!covers_any && charge.tie.request) remove_with_folder(charge.tie.file);
    if (due.empty() || now < charge.next_renewal || is_running(charge.renewing)) return;
    charge.next_renewal = now + retry;
    charge.renewing = in_background([this, tie = charge.tie, due] { renew_for(site_, tie, env_, due); });
  }

  const Site& site_;
  const Environment& env_;
  std::uint64_t lock_inode_;
  FolderWatch watch_;
  Timestamp next_look_;
  std::list<Charge> charges_;
};

}  // namespace

void ensure_keeper(const Site& site) {
  // A keeper that starts just now may find the lock taken by this look and leave, but then this starts
  // another.
  if (!has_ties(site) || !FileLock::try_acquire(keeper_lock(site))) return;
  // By its name where that is still there, so that `ps` shows it.
  const Program core = find_sibling(kCoreProgram).value_or(Program{"/proc/self/exe"});
  start_detached(core, {"grite", "keep", site.grite_dir, std::to_string(unix_ms(site.world.now()))});
}

void keep(const Site& site, const Environment& env, Timestamp called) {
  // Whoever made a tie while this held the lock started no keeper, so it looks again after letting go.
  for (; has_ties(site); called = site.world.now()) {
    const auto lock = FileLock::try_acquire(keeper_lock(site));
    if (!lock || !Keeper(site, env).serve(called)) return;
    site.world.sleep(kKeeperRest);
  }
}

}  // namespace grite
