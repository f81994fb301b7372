#include "grite/daemon/background_sync.h"

#include <algorithm>
#include <utility>

#include "grite/base/text.h"
#include "grite/remote/git_connection.h"

namespace grite {
namespace {

constexpr int kIntervalsBetweenFetches = 4;
constexpr Duration kLongestRetryDelay = std::chrono::minutes{10};

}  // namespace

Duration retry_delay(Duration interval, int failures, World& world) {
  const Duration longest = std::max(interval, kLongestRetryDelay);
  Duration delay = interval;
  for (int i = 0; i < failures && delay < longest; ++i) delay *= 2;
  delay = std::min(delay, longest);
  return delay * 3 / 4 + Duration{world.random_below(delay.count() / 2 + 1)};
}

void BackgroundSync::note(std::shared_ptr<const Visit> visit) {
  const std::scoped_lock guard(mutex_);
  if (!visit->offline) {
    commands_.latest_online = visit;
    commands_.latest_online_at = world_.now();
    if (!commands_.waiting_since) commands_.waiting_since = Clock::now();
  }
  commands_.latest = std::move(visit);
}

BackgroundSync::Commands BackgroundSync::commands() {
  const std::scoped_lock guard(mutex_);
  return commands_;
}

void BackgroundSync::read_settings(const Visit& visit) {
  try {
    settings_ = DaemonSettings::from(clone_.settings(visit.repository(), visit.env));
    settings_fault_.clear();
  } catch (const std::exception& error) {
    if (std::exchange(settings_fault_, error.what()) != error.what()) home_.log(error.what());
  }
}

void BackgroundSync::step() {
  const Commands seen = commands();
  if (std::exchange(settings_of_, seen.latest) != seen.latest) read_settings(*seen.latest);
  if (!settings_.sync_interval) return;
  // A `grite sync` that worked has cleared the record, and ends the back-off.
  if (retry_at_ && SyncRecord::load(clone_.store()).error.empty()) {
    retry_at_.reset();
    failures_ = 0;
  }
  const Clock::time_point now = Clock::now();
  if (retry_at_ ? now >= *retry_at_
                : seen.waiting_since && now - *seen.waiting_since >= *settings_.sync_interval) {
    attempt(true);
  }
}

void BackgroundSync::flush() {
  if (retry_at_ || commands().waiting_since) attempt(false);
}

void BackgroundSync::attempt(bool also_to_fetch) {
  Commands seen;
  {
    const std::scoped_lock guard(mutex_);
    seen = commands_;
    commands_.waiting_since.reset();
  }
  retry_at_.reset();
  read_settings(*seen.latest_online);
  try {
    if (sync(seen, also_to_fetch && seen.waiting_since)) {
      if (std::exchange(failures_, 0) > 0) home_.log("sync works again");
      SyncRecord{.last_success = world_.now()}.save(clone_.store());
    } else if (SyncRecord record = SyncRecord::load(clone_.store()); record.next_try) {
      record.next_try.reset();
      record.save(clone_.store());
    }
  } catch (const std::exception& error) {
    back_off(to_utf8(error.what()));
  }
}

bool BackgroundSync::sync(const Commands& seen, bool also_to_fetch) {
  Engine& engine = clone_.engine();
  if (!settings_.sync_interval || !engine.joined()) return false;
  const SyncState state = engine.sync_state();
  const bool has_news = state.unsent > 0 || state.pending > 0;
  const bool was_all_offline = seen.latest->offline && state.unsent_since >= seen.latest_online_at;
  const Duration age = std::chrono::abs(world_.now() - state.last_fetch.value_or(Timestamp{}));
  const bool is_stale = age >= kIntervalsBetweenFetches * *settings_.sync_interval;
  if (was_all_offline || !(has_news || (also_to_fetch && is_stale))) return false;

  Visit unattended = *seen.latest_online;
  forbid_dialogs(unattended.env);
  Caller caller = unattended.caller(clone_, world_);
  if (!caller.remote) return false;
  engine.sync(caller);
  return true;
}

void BackgroundSync::back_off(const std::string& error) {
  const Duration delay =
      retry_delay(settings_.sync_interval.value_or(kLongestRetryDelay), ++failures_, world_);
  retry_at_ = Clock::now() + delay;
  home_.log("cannot sync, next try in " + format_duration(delay) + ": " + error);
  SyncRecord record = SyncRecord::load(clone_.store());
  record.error = error;
  record.next_try = world_.now() + delay;
  record.save(clone_.store());
}

}  // namespace grite
