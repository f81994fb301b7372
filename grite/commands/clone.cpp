#include "grite/commands/clone.h"

#include "grite/log/git_store.h"

namespace grite {

Clone::Clone(const std::filesystem::path& grite_dir, World& world)
    : store_(open_git_store(grite_dir)), engine_(*store_, (grite_dir / "view.db").string(), world) {}

Settings Clone::settings(const Repository& repository, const Environment& env) {
  std::optional<Settings> cached;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = settings_.find(repository.git_dir); found != settings_.end())
      cached = found->second;
  }
  if (cached && cached->still_current(env)) return *cached;

  Settings loaded = Settings::load(repository, env);
  const std::scoped_lock lock(mutex_);
  settings_.insert_or_assign(repository.git_dir, loaded);
  return loaded;
}

Clone& Clones::open(const Repository& repository) {
  const std::scoped_lock lock(mutex_);
  return open_.try_emplace(repository.grite_dir, repository.grite_dir, world_).first->second;
}

}  // namespace grite
