#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "grite/commands/log_head.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/compat/area.h"
#include "grite/log/maintenance.h"
#include "grite/os/file.h"

namespace grite {
namespace {

Reply database_stats(Context& context) {
  Json data = {{"last_rebuild_ts", nullptr},
               {"events_since_rebuild", nullptr},
               {"days_since_rebuild", nullptr},
               {"rebuild_recommended", false}};
  context.engine().read([&](const View& view) {
    const Counts counts = view.counts(context.now());
    data.update({{"event_count", view.event_count()}, {"issue_count", counts.open + counts.closed}});
  });
  const std::string path = view_path(context.repository().grite_dir);
  data.update({{"path", path}, {"size_bytes", stamp_file(path).size + stamp_file(path + "-wal").size}});
  return {.data = std::move(data)};
}

/// What checking every signature of the log, and the view against the log, has found.
struct LogAudit {
  std::int64_t valid = 0;
  std::int64_t invalid = 0;
  Json errors = Json::array();

  /// An invalid line has no id or author that could be trusted.
  void add_error(const std::string& error, const Event* event = nullptr) {
    errors.push_back({{"event_id", event != nullptr ? Json(event->id.hex()) : Json()},
                      {"issue_id", event != nullptr ? Json(event->subject) : Json()},
                      {"actor_id", event != nullptr ? Json(event->actor.id.hex()) : Json()},
                      {"error", error}});
  }
};

LogAudit audit_log(Context& context) {
  context.need_own_process();
  const std::vector<std::string> differences = context.engine().audit();
  LogAudit audit;
  context.engine().read([&](const View& view) {
    const std::vector<SetAside> lines = view.set_aside();
    audit = {.valid = view.event_count(), .invalid = std::ssize(lines)};
    for (const SetAside& line : lines) audit.add_error(line.reason + ", in commit " + line.commit.hex());
  });
  for (const std::string& difference : differences) audit.add_error(difference);
  return audit;
}

void find_missing_parents(const View& view, LogAudit& audit) {
  std::unordered_set<EventId> known;
  view.each_event({}, [&](const Event& event) { known.insert(event.id); });
  view.each_event({}, [&](const Event& event) {
    for (const EventId& parent : event.after) {
      if (!known.contains(parent)) audit.add_error("it follows the unknown event " + parent.hex(), &event);
    }
  });
}

Reply audit_reply(const LogAudit& audit, Json data) {
  data.update({{"events_checked", audit.valid + audit.invalid}, {"errors", audit.errors}});
  if (audit.errors.empty()) return {.data = std::move(data)};
  throw Error(Exit::failure,
              fmt::format("found {}; the first: {}", counted(std::ssize(audit.errors), "fault"),
                          audit.errors.front().at("error").get<std::string>()),
              "`grite doctor` says what can be mended", std::make_shared<Json>(std::move(data)));
}

Reply check_database(Context& context) {
  LogAudit audit = audit_log(context);
  for (const std::string& damage : fsck(context.repository().grite_dir, context.env()))
    audit.add_error(damage);
  if (context.args().has("--verify-parents"))
    context.engine().read([&](const View& view) { find_missing_parents(view, audit); });
  return audit_reply(audit, {{"events_valid", audit.valid}, {"corrupt_count", audit.errors.size()}});
}

Reply verify_database(Context& context) {
  const LogAudit audit = audit_log(context);
  return audit_reply(audit, {{"signatures_checked", audit.valid + audit.invalid},
                             {"signatures_valid", audit.valid},
                             {"error_count", audit.errors.size()}});
}

Reply pack_store(Context& context) {
  context.need_own_process();
  Json data = {{"snapshot_ref", nullptr}};
  context.engine().read([&](const View& view) { data["event_count"] = view.event_count(); });
  data["oid"] = data["wal_head"] = log_head(context);
  if (data.at("oid").is_null())
    throw Error(Exit::not_found, "the log is empty", "add work with `grite task create --title TITLE`");
  if (!repack(context.repository().grite_dir, context.env()))
    context.warn("the store is being packed already");
  return {.data = std::move(data)};
}

Reply without_snapshots(Context& context, Json data) {
  context.repository();
  return {.data = std::move(data)};
}

}  // namespace

std::vector<Command> db_commands() {
  return {
      {.name = "db stats",
       .summary = "Show the size of the view",
       .examples = {{"With its counts", "grite db stats"}},
       .returns =
           "`path`, `size_bytes`, `event_count`, `issue_count`, `rebuild_recommended` (false), and as null "
           "`last_rebuild_ts`, `events_since_rebuild` and `days_since_rebuild`",
       .handler = database_stats},
      {.name = "db check",
       .summary = "Check the store's objects, every event, and the view",
       .parameters = {{"--verify-parents", Type::flag, "", "Also find each event that another follows"}},
       .examples = {{"Exit 1 means a fault", "grite db check --verify-parents"}},
       .returns = "`events_checked`, `events_valid`, `corrupt_count`, `errors`. On exit 1 they are in "
                  "`error.details`",
       .handler = check_database},
      {.name = "db verify",
       .summary = "Check every signature",
       .parameters = {{"--verbose", Type::flag, "", "Changes nothing: every fault is listed"}},
       .examples = {{"Exit 1 means a fault", "grite db verify"}},
       .returns =
           "`events_checked`, `signatures_checked`, `signatures_valid`, `error_count`, `errors`. On exit 1 "
           "they are in `error.details`",
       .handler = verify_database},
      {.name = "snapshot create",
       .alias = "snapshot",
       .summary = "Pack the store",
       .description = "grite keeps no snapshots, since its view is always current. It also packs by itself.",
       .examples = {{"Now", "grite snapshot"}},
       .returns = "`oid` and `wal_head` (the log's commit), `event_count`, `snapshot_ref` (null)",
       .handler = pack_store},
      {.name = "snapshot list",
       .summary = "List snapshots, of which there are none",
       .examples = {{"Always empty", "grite snapshot list"}},
       .returns = "`snapshots`, `total`",
       .handler =
           [](Context& c) {
             return without_snapshots(c, {{"snapshots", Json::array()}, {"total", 0}});
           }},
      {.name = "snapshot gc",
       .summary = "Delete old snapshots, of which there are none",
       .parameters = {{"--keep", Type::count, "N", "Changes nothing"}},
       .examples = {{"It deletes nothing", "grite snapshot gc"}},
       .returns = "`deleted`, `kept`",
       .handler =
           [](Context& c) {
             return without_snapshots(c, {{"deleted", 0}, {"kept", 0}});
           }},
  };
}

}  // namespace grite
