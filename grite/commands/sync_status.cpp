#include "grite/commands/sync_status.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "grite/commands/background.h"
#include "grite/commands/context.h"
#include "grite/commands/page.h"

namespace grite {

Json sync_json(Context& context) {
  const SyncState state = context.engine().sync_state();
  const Caller& caller = context.caller();
  const SyncRecord record = SyncRecord::load(context.clone().store());
  const auto time = [](const std::optional<Timestamp>& at) { return at ? Json(unix_ms(*at)) : Json(); };
  return {{"remote", caller.remote ? Json(caller.remote->name()) : Json()},
          {"joined", state.joined && !caller.standalone},
          {"unsent", state.unsent},
          {"unsent_since_ts", time(state.unsent_since)},
          {"pending", state.pending},
          {"last_fetch_ts", time(state.last_fetch)},
          {"background",
           {{"last_success_ts", time(record.last_success)},
            {"last_error", record.error.empty() ? Json() : Json(record.error)},
            {"next_try_ts", record.next_try > context.now() ? time(record.next_try) : Json()}}}};
}

std::string sync_text(const Json& sync, const Page& page) {
  if (sync.at("remote").is_null())
    return sync.at("joined") ? "joined, but no longer set" : "none; claims are exclusive within this clone";
  std::string text = sync.at("remote");
  if (!sync.at("joined"))
    return text + ", not joined; claims are exclusive within this clone until `grite sync`";
  if (!sync.at("last_fetch_ts").is_null()) text += ", fetched " + page.relative(sync.at("last_fetch_ts"));
  if (sync.at("unsent") > 0) text += fmt::format(", {} to send", counted(sync.at("unsent"), "event"));
  if (sync.at("pending") > 0)
    text += fmt::format(", {} in doubt", counted(sync.at("pending"), "gate commit"));
  return text;
}

}  // namespace grite
