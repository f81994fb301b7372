#include <fmt/core.h>
#include <unistd.h>

#include <cctype>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/commands/context.h"
#include "grite/commands/import_offers.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/commands/sync_status.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

/// Whether a person is at the terminal to answer. Call it before any write.
bool may_ask(const Context& context) {
  if (context.args().has("--json") || !context.env().get("CI").empty() ||
      !context.console().is_terminal(Channel::out) || !context.console().is_terminal(Channel::err)) {
    return false;
  }
  context.need_own_process();
  // This fails unless the input is the terminal too, and differs for a job in the background.
  return ::tcgetpgrp(STDIN_FILENO) == ::getpgrp();
}

std::string offer_text(std::string_view format, std::string_view source) {
  return fmt::format("the backlog of {} in {}", format == "beads" ? "beads" : "the Rust grite", source);
}

bool person_accepts(const Context& context, const ImportOffer& offer) {
  std::string question;
  Output output([&](std::string_view text) { question += text; });
  Page(output, {}).line({{fmt::format("Import {}? [y/N]", offer_text(offer.format, offer.source))}});
  output.flush();
  question.back() = ' ';
  context.console().write(Channel::err, question);

  std::string answer;
  for (char next = 0; context.console().read({&next, 1}) == 1 && next != '\n';)
    answer += static_cast<char>(std::tolower(static_cast<unsigned char>(next)));
  return trim(answer) == "y" || trim(answer) == "yes";
}

Json offer_json(Context& context, const ImportOffer& offer, bool ask) {
  Json json = {{"format", offer.format}, {"source", offer.source}, {"command", offer.command}};
  if (!ask || offer.needs_other_tool() || !person_accepts(context, offer)) return json;
  try {
    ImportReport report = accept_import_offer(context, offer);
    for (std::string& warning : report.warnings) context.warn(std::move(warning));
    json["created"] = report.created;
  } catch (const Error& error) {
    // `init` has none of the flags that the import's own hint names.
    throw Error(error.exit(), error.what(),
                fmt::format("grite is set up; to try again, run `{}`", offer.command));
  }
  return json;
}

/// The store is no sign of earlier use, since a daemon makes it before its first command.
bool has_an_actor(const Repository& repository) {
  const std::filesystem::path keys = repository.grite_dir / "keys";
  return exists(keys) && !is_empty(keys);
}

Reply init_clone(Context& context) {
  const bool ask = may_ask(context);
  const Repository& repository = context.repository();
  const bool existed = has_an_actor(repository);
  Json data = encode(context.caller().signer->actor());
  data["grite_dir"] = repository.grite_dir.string();
  data["imports"] = Json::array();
  for (const ImportOffer& offer : find_import_offers(context))
    data["imports"].push_back(offer_json(context, offer, ask));
  data["sync"] = sync_json(context);
  data["data_dir"] = repository.grite_dir.string();
  data["repo_config"] = (repository.common_dir / "config").string();
  data["action"] = existed ? "existing" : "created";
  data["agents_md_action"] = "disabled";
  return {.data = std::move(data)};
}

void render_init(const Json& data, Page& page) {
  page.line({{"Ready", Style::good}, {" in "}, {data.at("grite_dir")}});
  page.line({{"  actor   ", Style::dim}, {data.at("actor_name"), Style::actor}});
  page.line({{"  remote  ", Style::dim}, {sync_text(data.at("sync"), page)}});
  for (const Json& offer : data.at("imports")) {
    const std::string source = offer.at("source");
    if (offer.contains("created")) {
      page.line({{"Imported", Style::good},
                 {fmt::format(" {} from {}", counted(offer.at("created"), "task"), source)}});
    } else {
      page.hint(fmt::format("import {} with `{}`", offer_text(offer.at("format").get<std::string>(), source),
                            offer.at("command").get<std::string>()));
    }
  }
  page.hint(data.at("imports").empty()
                ? "add work with `grite task create --title TITLE` or `grite import FILE`; "
                  "take it with `grite claim task`"
                : "take work with `grite claim task`");
  page.hint(
      "connect your agents with `grite setup claude` or `grite setup codex`, and guard commits with `grite "
      "setup git`");
}

}  // namespace

std::vector<Command> init_commands() {
  return {
      {.name = "init",
       .summary = "Set grite up in this clone, and show your actor",
       .description =
           "It is safe to repeat, and any other command does the same on first use. It changes no "
           "branch, index or work-tree file. If the remote holds a log, the clone joins it. If there is "
           "a .beads folder, or a log of the Rust grite here or on the remote, that has not been "
           "imported, it shows the command that does so. It offers to run it only at a terminal, without "
           "--json, and when CI is not set.",
       .parameters = {{"--no-agents-md", Type::flag, "",
                       "For scripts of the Rust grite; only `grite setup` writes AGENTS.md"}},
       .examples = {{"In any folder of a git repository", "grite init"}},
       .returns =
           "`actor_id`, `actor_name`, `grite_dir`, `sync` as in `status`, `imports` (each with `format`, "
           "`source` and `command`); and as the Rust grite has them, `data_dir`, `repo_config`, `action` "
           "(`created` or `existing`) and `agents_md_action` (always `disabled`)",
       .handler = init_clone,
       .render = render_init},
  };
}

}  // namespace grite
