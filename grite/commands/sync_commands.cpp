#include <fmt/format.h>

#include "grite/commands/background.h"
#include "grite/commands/context.h"
#include "grite/commands/log_head.h"
#include "grite/commands/refusal.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

Json lost_json(Context& context) {
  Json lost = Json::array();
  for (const Event& loss : context.engine().take_losses(std::nullopt)) {
    Json item;
    context.engine().read([&](const View& view) {
      item = encode_collision(view, loss);
      item["message"] = fmt::format("{}'s {}", loss.actor.name, describe_loss(view, loss));
    });
    item["loser"] = encode(loss.actor);
    lost.push_back(std::move(item));
  }
  return lost;
}

/// What a clone knows of the gates holds for one remote, and its claims are exclusive through that one only.
void check_remote_named(Context& context) {
  const auto named = context.args().text("--remote");
  const auto& own = context.settings().remote();
  if (!named || (own && (*named == own->name || *named == own->url))) return;
  throw Error(
      Exit::bad_input,
      fmt::format("this clone keeps its log on {}, not on the remote given", context.caller().remote->name()),
      "to move it, run `git config grite.remote NAME` in every clone");
}

SyncReport pull(Context& context) {
  const auto count_events = [&] {
    std::int64_t count = 0;
    context.engine().read([&](const View& view) { count = view.event_count(); });
    return count;
  };
  const std::int64_t before = count_events();
  context.engine().fetch(context.caller());
  const std::int64_t added = count_events() - before;
  return {.pulled = added > 0, .events_pulled = added};
}

SyncReport pull_and_push(Context& context) {
  const SyncReport report = context.engine().sync(context.caller());
  if (const SyncRecord record = SyncRecord::load(context.clone().store()); !record.error.empty())
    SyncRecord{.last_success = record.last_success}.save(context.clone().store());
  return report;
}

/// The Rust grite's names. Logs are merged here, never rebased, and the remote has many refs and no one head.
Json rust_sync_fields(const SyncReport& report, const Json& head, bool only_pulls) {
  return {{"success", true},
          {"message",
           fmt::format("{} pulled, {} pushed", counted(report.events_pulled, "event"), report.events_pushed)},
          {"events", report.events_pulled},
          {"pull_events", report.events_pulled},
          {"wal_head", head},
          {"pull_wal_head", head},
          {"remote_wal_head", nullptr},
          {"push_success", !only_pulls},
          {"rebased", false},
          {"push_rebased", false},
          {"events_rebased", 0},
          {"push_events_rebased", 0},
          {"backfilled", 0}};
}

Reply sync_clone(Context& context) {
  if (context.args().has("--offline"))
    throw Error(Exit::bad_input, "sync needs the remote", "leave out --offline");
  if (!context.caller().remote) {
    throw Error(Exit::environment, "there is no remote to sync with",
                context.caller().standalone
                    ? "grite.remote is `none`; set it to a remote's name or URL"
                    : "add one with `git remote add origin URL`, or set grite.remote to a name or URL");
  }
  check_remote_named(context);
  const bool only_pulls = context.args().has("--pull") && !context.args().has("--push");
  const SyncReport report = only_pulls ? pull(context) : pull_and_push(context);
  Json data = {{"remote", context.caller().remote->name()},
               {"pulled", report.pulled},
               {"pushed", report.pushed},
               {"events_pulled", report.events_pulled},
               {"events_pushed", report.events_pushed},
               {"confirmed", report.confirmed},
               {"restored", report.restored},
               {"lost", lost_json(context)}};
  data.update(rust_sync_fields(report, log_head(context), only_pulls));
  return {.data = std::move(data)};
}

void render_sync(const Json& data, Page& page) {
  std::vector<std::string> parts;
  const auto add = [&](const char* name, const char* noun, const char* verb) {
    if (data.at(name) > 0) parts.push_back(counted(data.at(name), noun) + " " + verb);
  };
  add("events_pulled", "event", "pulled");
  add("events_pushed", "event", "pushed");
  add("confirmed", "provisional event", "confirmed");
  add("restored", "ref", "restored");
  page.line({{"Synced", Style::good},
             {" with "},
             {data.at("remote")},
             {parts.empty() ? ": nothing new" : fmt::format(": {}", fmt::join(parts, ", "))}});
  for (const Json& loss : data.at("lost"))
    page.note({"lost", Style::warning}, loss.at("message").get<std::string>());
}

}  // namespace

std::vector<Command> sync_commands() {
  return {
      {.name = "sync",
       .summary = "Exchange events with the remote",
       .description =
           "The first sync publishes the log; from then on, claims are exclusive across all clones. It also "
           "confirms what was done with --offline. What lost to another clone is listed, and the exit code "
           "is still 0.",
       .parameters = {{"--pull", Type::flag, "", "Only take in the remote's events"},
                      {"--push", Type::flag, "", "Send as well, which is the default"},
                      {"--remote", Type::word, "NAME", "Refuse unless this is the clone's remote"}},
       .examples = {{"After working offline", "grite sync"}},
       .returns = "`remote`, `pulled`, `pushed`, `events_pulled`, `events_pushed`, `confirmed`, `restored`, "
                  "and `lost` (each a conflict with `loser` and `message`); and the fields in "
                  "[rust-grite.md](rust-grite.md)",
       .handler = sync_clone,
       .render = render_sync},
  };
}

}  // namespace grite
