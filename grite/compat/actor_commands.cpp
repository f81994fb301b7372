#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/actors.h"
#include "grite/commands/reply.h"
#include "grite/compat/area.h"
#include "grite/log/default_actor.h"
#include "grite/os/file.h"
#include "grite/os/file_lock.h"

namespace grite {
namespace {

std::filesystem::path data_dir_of(Context& context, const Actor& actor) {
  return context.repository().grite_dir / "actors" / actor.id.hex();
}

Json encode_local_actor(Context& context, const LocalActor& local) {
  const Actor& actor = local.signer->actor();
  return {{"actor_id", actor.id.hex()},
          {"label", actor.name},
          {"data_dir", data_dir_of(context, actor).string()},
          {"created_ts", unix_ms(local.created)},
          {"public_key", local.signer->key().hex()},
          {"key_scheme", "ed25519"}};
}

LocalActor known_actor(Context& context, const std::string& word) {
  if (auto actor = find_local_actor(context, word)) return *std::move(actor);
  throw Error(Exit::not_found, fmt::format("this clone has no actor {}", word),
              "`grite actor list` shows them; `grite actor init` adds one");
}

LocalActor calling_actor(Context& context) {
  return known_actor(context, context.caller().signer->actor().name);
}

Reply init_actor(Context& context) {
  context.clone();
  // Two at once must not both find one label free.
  const FileLock alone = FileLock::acquire(context.repository().grite_dir / "actors.flock");
  const auto label = context.args().text("--label");
  std::string name = label.value_or("");
  while (name.empty() || find_local_actor(context, name))
    name = fmt::format("{}-{:04x}", label.value_or("actor"), context.world().random_below(0x10000));
  make_directories(data_dir_of(context, context.clone().engine().keyring().signer(name)->actor()));
  return {.data = encode_local_actor(context, known_actor(context, name))};
}

Reply list_actors(Context& context) {
  context.caller();
  Json actors = Json::array();
  for (const LocalActor& actor : local_actors(context)) actors.push_back(encode_local_actor(context, actor));
  return {.data = {{"actors", std::move(actors)}}};
}

Reply show_actor(Context& context) {
  const auto id = context.args().text("id");
  return {.data = {{"actor",
                    encode_local_actor(context, id ? known_actor(context, *id) : calling_actor(context))}}};
}

Reply current_actor(Context& context) {
  Json data = encode_local_actor(context, calling_actor(context));
  data["source"] = choose_actor(context).source;
  return {.data = std::move(data)};
}

Reply use_actor(Context& context) {
  const Actor actor = known_actor(context, context.args().get("id")).signer->actor();
  set_default_name(context.clone().store(), context.repository().worktree, actor.name);
  return {.data = {{"default_actor", actor.id.hex()}, {"repo_config", nullptr}}};
}

}  // namespace

std::vector<Command> actor_commands() {
  return {
      {.name = "actor init",
       .summary = "Make a new actor",
       .description = "Its label is its name. If that is taken, four digits are added to it.",
       .parameters = {{"--label", Type::word, "NAME", "Its name"},
                      {"--generate-key", Type::flag, "", "Changes nothing: every actor has a key"}},
       .examples = {{"One for each agent", "grite actor init --label reviewer"}},
       .returns = "`actor_id`, `label`, `data_dir`, `created_ts`, `public_key`, `key_scheme`",
       .handler = init_actor},
      {.name = "actor list",
       .summary = "List the actors whose keys this clone has",
       .examples = {{"Oldest first", "grite actor list"}},
       .returns = "`actors`, each as in `actor init`",
       .handler = list_actors},
      {.name = "actor show",
       .summary = "Show one actor",
       .parameters = {{"id", Type::word, "ACTOR", "Its id or name (default: yours)"}},
       .examples = {{"Your own", "grite actor show"}},
       .returns = "`actor`, as in `actor init`",
       .handler = show_actor},
      {.name = "actor current",
       .summary = "Show which actor you are, and why",
       .examples = {{"With its id", "grite actor current"}},
       .returns = "as `actor init`, and `source`: `flag`, `env` or `repo_default`",
       .handler = current_actor},
      {.name = "actor use",
       .summary = "Make an actor this worktree's own",
       .parameters = {{"id", Type::word, "ACTOR", "Its id or name", Occurs::once}},
       .examples = {{"From now on", "grite actor init --label reviewer && grite actor use reviewer"}},
       .returns = "`default_actor`, `repo_config` (null)",
       .handler = use_actor},
  };
}

}  // namespace grite
