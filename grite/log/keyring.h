#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "grite/base/world.h"
#include "grite/event/signer.h"
#include "grite/log/store.h"

namespace grite {

/// The private keys of the clone's actors. Any thread may call.
class Keyring {
 public:
  Keyring(Store& store, World& world) : store_(store), world_(world) {}

  /// The actor of this name, whose key is made on first use. The caller must not hold the store lock.
  /// Throws Error (bad input) for a name that is empty, too long or has control characters.
  std::shared_ptr<const Signer> signer(const std::string& name);

  /// Null unless this clone has the actor's key.
  std::shared_ptr<const Signer> find(const Actor& actor);

  /// The name of the actor that a worktree uses by default: `folder` and four random digits, fixed on first
  /// use. `worktree` tells the clone's worktrees apart. The caller must not hold the store lock.
  std::string default_name(const std::string& worktree, const std::string& folder);

 private:
  std::shared_ptr<const Signer> load(const std::string& name);

  Store& store_;
  World& world_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Signer>> loaded_;
};

}  // namespace grite
