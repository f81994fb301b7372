#include <fmt/format.h>

#include "grite/commands/background.h"
#include "grite/commands/context.h"
#include "grite/commands/log_head.h"
#include "grite/commands/refusal.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/sync_status.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

Json claims_json(const View& view, const Encoder& encoder) {
  Json claims = Json::array();
  view.each_claimed([&](const Entry& entry) {
    Json claim = encoder.claim(entry);
    if (claim.is_null()) return true;
    claim["subject"] = entry.subject;
    claim["task_id"] = entry.is_task ? Json(entry.subject) : Json();
    claim["title"] = entry.is_task ? Json(entry.task.title) : Json();
    claims.push_back(std::move(claim));
    return true;
  });
  return claims;
}

void warn_of_bad_daemon_settings(Context& context) {
  const Settings& settings = context.settings();
  try {
    DaemonSettings::from(settings);
  } catch (const Error& error) {
    context.warn(error.what());
  }
}

Reply show_status(Context& context) {
  warn_of_bad_daemon_settings(context);
  const Encoder encoder = context.encoder();
  Json data = {{"actor", encode(context.caller().signer->actor())}, {"sync", sync_json(context)}};
  context.engine().read([&](const View& view) {
    data["claims"] = claims_json(view, encoder);
    data["counts"] = encode(view.counts(encoder.now()));
    data["events"] = view.event_count();
    data["digest"] = view.digest().hex();
  });
  return {.data = std::move(data)};
}

std::string counts_text(const Json& counts) {
  std::vector<std::string> parts;
  for (const char* group : {"ready", "held", "blocked", "deferred", "submitted"}) {
    if (counts.at(group) > 0) parts.push_back(fmt::format("{} {}", counts.at(group).dump(), group));
  }
  const std::string groups = parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", "));
  return fmt::format("{} open{}, {} closed", counts.at("open").dump(), groups, counts.at("closed").dump());
}

void render_claim_row(const Json& claim, Page& page) {
  const bool expired = claim.at("expired");
  const std::string lease = (expired ? "expired " : "expires ") + page.relative(claim.at("expires_ts"));
  page.row({{{page.short_id(claim.at("subject")), Style::id}},
            {{claim.at("actor_name"), Style::actor}},
            {{lease, expired ? Style::warning : Style::plain}},
            {{claim.at("scope") == "provisional" ? "provisional" : "", Style::warning}},
            {{claim.at("branch"), Style::dim}},
            {{claim.at("title").is_null() ? "" : claim.at("title").get<std::string>()}}},
           2);
}

void render_background(const Json& background, Page& page) {
  if (!background.at("last_error").is_null()) {
    const Json& next = background.at("next_try_ts");
    page.line({{"sync    ", Style::dim},
               {next.is_null() ? "failed" : "failing, next try " + page.relative(next), Style::warning},
               {": " + background.at("last_error").get<std::string>()}});
  } else if (!background.at("last_success_ts").is_null()) {
    page.line({{"sync    ", Style::dim},
               {"in the background, " + page.relative(background.at("last_success_ts"))}});
  }
}

void render_status(const Json& data, Page& page) {
  const std::string digest = data.at("digest");
  page.line({{"actor   ", Style::dim}, {data.at("actor").at("actor_name"), Style::actor}});
  page.line({{"tasks   ", Style::dim}, {counts_text(data.at("counts"))}});
  page.line(
      {{"log     ", Style::dim}, {counted(data.at("events"), "event") + ", digest " + digest.substr(0, 12)}});
  page.line({{"remote  ", Style::dim}, {sync_text(data.at("sync"), page)}});
  render_background(data.at("sync").at("background"), page);
  if (data.at("claims").empty()) return;
  page.line();
  page.line({{"Claims", Style::bold}});
  for (const Json& claim : data.at("claims")) render_claim_row(claim, page);
}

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

std::vector<Command> clone_commands() {
  return {
      {.name = "status",
       .summary = "Show who holds what, the counts of tasks, and the state of sync",
       .description =
           "It shows what this clone last fetched. Clones that have the same events have the same digest.",
       .examples = {{"As the remote has it now", "grite sync && grite status"}},
       .returns =
           "`actor`, `claims` (each a claim with `subject`, `task_id` and `title`), `counts`, `events` (a "
           "number), `digest`, `sync` (`remote`, `joined`, `unsent`, `unsent_since_ts`, `pending`, "
           "`last_fetch_ts`, and `background` with `last_success_ts`, `last_error` and `next_try_ts`)",
       .handler = show_status,
       .render = render_status},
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
