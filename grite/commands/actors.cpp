#include "grite/commands/actors.h"

#include <algorithm>

#include "grite/base/text.h"
#include "grite/os/file.h"

namespace grite {
namespace {

std::string actor_called(Context& context, const std::string& word) {
  const auto known = ActorId::parse(word) ? find_local_actor(context, word) : std::nullopt;
  return known ? known->signer->actor().name : word;
}

std::string actor_of_data_dir(Context& context, const std::string& given) {
  std::error_code ignored;
  const auto dir = (std::filesystem::weakly_canonical(context.cwd() / given, ignored) / "").parent_path();
  const std::string folder = dir.filename();
  if (ActorId::parse(folder)) return actor_called(context, folder);
  // No worktree's name has a slash, so an absolute path is never taken for one.
  return context.clone().engine().keyring().default_name(dir, folder);
}

}  // namespace

std::vector<LocalActor> local_actors(Context& context) {
  Keyring& keyring = context.clone().engine().keyring();
  std::vector<LocalActor> actors;
  std::error_code none_yet;
  for (const auto& key :
       std::filesystem::directory_iterator(context.repository().grite_dir / "keys", none_yet)) {
    // One with an extension is still being written.
    if (key.path().has_extension()) continue;
    const std::string text = read_file_if_exists(key.path()).value_or("");
    const auto lines = split(text, '\n');
    if (lines.size() != 2) continue;
    actors.push_back(
        {keyring.signer(std::string(lines[1])), from_unix_ms(stamp_file(key.path()).changed_ns / 1'000'000)});
  }
  std::ranges::sort(actors, {}, [](const LocalActor& actor) {
    return std::tie(actor.created, actor.signer->actor().name);
  });
  return actors;
}

std::optional<LocalActor> find_local_actor(Context& context, const std::string& word) {
  std::optional<LocalActor> by_id;
  for (LocalActor& actor : local_actors(context)) {
    if (actor.signer->actor().name == word) return actor;
    if (actor.signer->actor().id.hex() == word) by_id = std::move(actor);
  }
  return by_id;
}

ActorChoice choose_actor(Context& context) {
  if (const auto dir = context.args().text("--data-dir")) return {actor_of_data_dir(context, *dir), "flag"};
  if (const auto word = context.args().text("--actor")) return {actor_called(context, *word), "flag"};
  if (const std::string word = context.env().get("GRITE_ACTOR"); !word.empty())
    return {actor_called(context, word), "env"};
  if (const std::string dir = context.env().get("GRITE_HOME"); !dir.empty())
    return {actor_of_data_dir(context, dir), "env"};
  const Repository& repository = context.repository();
  return {context.clone().engine().keyring().default_name(repository.worktree, repository.folder),
          "repo_default"};
}

}  // namespace grite
