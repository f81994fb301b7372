#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "grite/engine/engine.h"
#include "grite/host/settings.h"

namespace grite {

inline std::filesystem::path view_path(const std::filesystem::path& grite_dir) {
  return grite_dir / "view.db";
}

/// What stays open between the commands of one clone. Any thread may call.
class Clone {
 public:
  /// Creates the store if need be.
  Clone(const std::filesystem::path& grite_dir, World& world);

  Store& store() { return *store_; }
  Engine& engine() { return engine_; }

  /// The settings of one of its worktrees, read again only when they have changed.
  Settings settings(const Repository& repository, const Environment& env);

 private:
  std::unique_ptr<Store> store_;
  Engine engine_;
  std::mutex mutex_;
  /// By the worktree's git directory.
  std::map<std::filesystem::path, Settings> settings_;
};

/// The clones that this process has opened. Any thread may call.
class Clones {
 public:
  /// A daemon names the `only` grite directory that it serves. Opening another throws NeedsOwnProcess.
  explicit Clones(World& world, std::filesystem::path only = {}) : world_(world), only_(std::move(only)) {}

  World& world() { return world_; }
  /// The result lasts as long as this does.
  Clone& open(const std::filesystem::path& grite_dir);
  Clone& open(const Repository& repository) { return open(repository.grite_dir); }
  /// Their grite directories.
  std::vector<std::filesystem::path> opened();

 private:
  World& world_;
  std::filesystem::path only_;
  std::mutex mutex_;
  /// By the grite directory.
  std::map<std::filesystem::path, Clone> open_;
};

}  // namespace grite
