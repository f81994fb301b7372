#include "grite/commands/background.h"

#include <fmt/core.h>

#include <sstream>

#include "grite/base/error.h"
#include "grite/base/text.h"

namespace grite {
namespace {

constexpr std::string_view kSyncRecordNote = "background-sync";
constexpr std::string_view kIdleNote = "daemon-idle";
constexpr Duration kLongestQuietWait = std::chrono::minutes{10};

std::optional<Duration> period_setting(const Settings& settings, std::string_view key,
                                       std::string_view other) {
  const auto text = settings.get(key);
  if (!text) return std::nullopt;
  if (const auto period = parse_duration(*text); period && *period > Duration{}) return period;
  throw Error(
      Exit::bad_input,
      fmt::format("{} is '{}', but must be a duration such as 15s or 10m{}", key, to_utf8(*text), other),
      "correct it in git config or in .griteconfig");
}

}  // namespace

DaemonSettings DaemonSettings::from(const Settings& settings) {
  DaemonSettings result;
  if (settings.get("grite.syncInterval") == "off") {
    result.sync_interval.reset();
  } else if (const auto interval = period_setting(settings, "grite.syncInterval", ", or `off`")) {
    result.sync_interval = interval;
  }
  result.idle = period_setting(settings, "grite.idle", "").value_or(result.idle);
  return result;
}

void override_idle(Store& store, int pid, Duration idle) {
  store.set_note(kIdleNote, fmt::format("{} {}\n", pid, idle.count()), Durability::cached);
}

std::optional<Duration> idle_override(Store& store, int pid) {
  std::istringstream note(store.note(kIdleNote));
  int owner = 0;
  std::int64_t ms = 0;
  if (note >> owner >> ms && owner == pid) return Duration{ms};
  return std::nullopt;
}

SyncRecord SyncRecord::load(Store& store) {
  const std::string text = store.note(kSyncRecordNote);
  if (text.empty()) return {};
  std::istringstream note(text);
  SyncRecord record;
  for (auto* time : {&record.last_success, &record.next_try}) {
    if (std::int64_t ms = 0; note >> ms && ms != 0) *time = from_unix_ms(ms);
  }
  std::getline(note >> std::ws, record.error, '\0');
  return record;
}

void SyncRecord::save(Store& store) const {
  store.set_note(kSyncRecordNote,
                 fmt::format("{} {}\n{}", unix_ms(last_success.value_or(Timestamp{})),
                             unix_ms(next_try.value_or(Timestamp{})), error),
                 Durability::cached);
}

std::optional<std::string> stalled_sync_warning(Store& store, Engine& engine, Timestamp now) {
  const SyncRecord record = SyncRecord::load(store);
  if (record.error.empty()) return std::nullopt;
  const Duration waited = now - engine.sync_state().unsent_since.value_or(now);
  if (waited <= kLongestQuietWait) return std::nullopt;
  return fmt::format("events have waited {} to be sent, and background sync fails: {}; try `grite sync`",
                     format_duration(waited), record.error);
}

}  // namespace grite
