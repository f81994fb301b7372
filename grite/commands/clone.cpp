#include "grite/commands/clone.h"

#include "grite/commands/context.h"
#include "grite/log/git_store.h"

namespace grite {

Clone::Clone(const std::filesystem::path& grite_dir, World& world)
    : store_(open_git_store(grite_dir)), engine_(*store_, view_path(grite_dir).string(), world) {}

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

Clone& Clones::open(const std::filesystem::path& grite_dir) {
  if (!only_.empty() && grite_dir.native() != only_.native()) throw NeedsOwnProcess{};
  const std::scoped_lock lock(mutex_);
  return open_.try_emplace(grite_dir, grite_dir, world_).first->second;
}

std::vector<std::filesystem::path> Clones::opened() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::filesystem::path> dirs;
  dirs.reserve(open_.size());
  for (const auto& [dir, clone] : open_) dirs.push_back(dir);
  return dirs;
}

}  // namespace grite
