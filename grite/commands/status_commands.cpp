#include <fmt/format.h>

#include "grite/commands/background.h"
#include "grite/commands/context.h"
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

}  // namespace

std::vector<Command> status_commands() {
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
  };
}

}  // namespace grite
