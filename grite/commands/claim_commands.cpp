#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/claiming.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

Reply claim(Context& context) {
  if (!context.args().has("id")) return {.data = claim_task(context, std::nullopt)};
  if (context.args().has("--label")) {
    throw Error(Exit::bad_input, "--label chooses among ready tasks, so it cannot go with an ID",
                "give one or the other");
  }
  return {.data = claim_task(context, context.task())};
}

Reply renew(Context& context) {
  const Held held = held_claim(context, context.task());
  const Outcome outcome = context.perform(RenewRequest{{held}, context.args().duration("--ttl")});
  const Json task = context.encoder().task(context.entry_after(outcome, held.subject));
  return {.data = {{"task", task}, {"claim", task.at("claim")}}};
}

void render_renewed(const Json& data, Page& page) {
  page.line(task_text(page, data.at("task"), {"Renewed", Style::good}));
  if (!data.at("claim").is_null()) page.line({{"  " + claim_text(page, data.at("claim"))}});
}

void check_release_arguments(const Arguments& args) {
  const bool selects = args.has("--holder") || args.has("--older-than");
  if (selects && !args.has("--force")) {
    throw Error(Exit::bad_input, "--holder and --older-than free the claims of others, which needs --force",
                "add --force; the holders are then fenced");
  }
  if (!selects && !args.has("id")) {
    throw Error(Exit::bad_input, "`grite release` was not told which claims to free",
                "give an ID, or --force with --holder or --older-than");
  }
  if (args.has("--claim") && (args.has("--force") || args.all("id").size() != 1)) {
    throw Error(Exit::bad_input, "--claim names your own claim on one task",
                "give exactly one ID, and no --force");
  }
}

Request release_request(Context& context) {
  const Arguments& args = context.args();
  SweepRequest sweep{.holder = args.text("--holder"),
                     .older_than = args.duration("--older-than"),
                     .note = args.get("--note")};
  ReleaseRequest own{.note = sweep.note};
  for (const std::string& name : args.all("id")) {
    const Held held = held_claim(context, context.resolve(name));
    if (std::ranges::count(sweep.subjects, held.subject) > 0) continue;
    sweep.subjects.push_back(held.subject);
    own.held.push_back(held);
  }
  if (args.has("--force")) return sweep;
  return own;
}

Reply release(Context& context) {
  check_release_arguments(context.args());
  const Outcome outcome = context.perform(release_request(context));
  const Encoder encoder = context.encoder();
  Json released = Json::array();
  for (const Event& event : outcome.events) {
    const auto* ended = event.as<Release>();
    if (ended == nullptr) continue;
    const Entry entry = context.entry_after(outcome, event.subject);
    Json item = {{"subject", event.subject}, {"claim_id", ended->claim.hex()}};
    item.update(encode(ended->holder.value_or(event.actor)));
    item["task"] = entry.is_task ? encoder.task(entry) : Json();
    released.push_back(std::move(item));
  }
  const Json only_task = released.size() == 1 ? released.front().at("task") : Json();
  return {.data = {{"released", released}, {"task", only_task}}};
}

void render_released(const Json& data, Page& page) {
  const Span lead{"Released", Style::good};
  for (const Json& item : data.at("released")) {
    const Json& task = item.at("task");
    Text text = task.is_null() ? Text{lead, {" "}, {item.at("subject")}} : task_text(page, task, lead);
    text.push_back({", which " + item.at("actor_name").get<std::string>() + " held", Style::dim});
    page.line(text);
  }
  if (data.at("released").empty()) page.line({{"No claim matched."}});
}

}  // namespace

std::vector<Command> claim_commands() {
  return {
      {.name = "claim task",
       .alias = "claim",
       .summary = "Take the best ready task, or the one named",
       .description =
           "Of all who ask for a task at once, in any worktree or clone, exactly one gets exit 0; the "
           "others get exit 4. Exit 3 means that nothing is ready. A task is ready when it is open, "
           "free, has no open child, and neither it nor an ancestor is deferred or has an open "
           "blocker. `grite claim ID` is short for `grite claim task ID`.",
       .parameters = {{"id", Type::task, "ID", "This task, even if it is deferred"},
                      {"--label", Type::word, "LABEL", "Only a task that has this label", Occurs::any},
                      kClaimLease,
                      kClaimWait,
                      kClaimPid},
       .examples = {{"Take the most urgent ready task", "grite claim task"},
                    {"Take one in your field, for half an hour", "grite claim task --label cuda --ttl 30m"},
                    {"Take a certain one", "grite claim 4f2a91c0"},
                    {"Queue for it, for ten minutes at most", "grite claim 4f2a91c0 --wait 10m"}},
       .returns = "`task`, `claim`, and `handover`: what earlier holders have left, or null",
       .handler = claim,
       .render = render_claimed},
      {.name = "renew",
       .summary = "Extend the lease of a task that you hold",
       .description = "An expired lease can be renewed until someone takes the task over.",
       .parameters = {kTaskId,
                      {"--ttl", Type::lease, "DURATION", "From now (default: as long as the last lease)"},
                      kClaimId},
       .examples = {{"Keep it for four hours from now", "grite renew 4f2a91c0 --ttl 4h"}},
       .returns = "`task`, `claim`",
       .handler = renew,
       .render = render_renewed},
      {.name = "release",
       .summary = "Give a task back, or free another's claim",
       .description =
           "Your own claims are released all or none. With --force, every claim that meets all the "
           "conditions given is freed, and its holder is fenced: it can no longer renew or close.",
       .parameters = {{"id", Type::task, "ID", "The tasks", Occurs::any},
                      {"--note", Type::text, "TEXT", "What the next holder should know"},
                      kClaimId,
                      {"--force", Type::flag, "", "Free claims whoever holds them"},
                      {"--holder", Type::word, "NAME", "With --force: the claims of this actor"},
                      {"--older-than", Type::duration, "DURATION",
                       "With --force: the claims made longer ago than this"}},
       .examples = {{"Hand it on",
                     "grite release 4f2a91c0 --note \"The fault is in the mask, not the loop\""},
                    {"Clean up after an agent that died", "grite release --force --holder agent-3"}},
       .returns = "`released` (each with `subject`, `claim_id`, `actor_id`, `actor_name`, `task`), and "
                  "`task` if there is just one",
       .handler = release,
       .render = render_released},
  };
}

}  // namespace grite
