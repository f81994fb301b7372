#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "grite/commands/context.h"

namespace grite {

/// An actor whose key this clone has.
struct LocalActor {
  std::shared_ptr<const Signer> signer;
  Timestamp created;
};

/// Oldest first.
std::vector<LocalActor> local_actors(Context& context);

/// The one with this name, else the one with this id.
std::optional<LocalActor> find_local_actor(Context& context, const std::string& word);

struct ActorChoice {
  std::string name;
  /// `flag`, `env` or `repo_default`.
  std::string_view source;
};

/// By the first of --data-dir, --actor, GRITE_ACTOR and GRITE_HOME, else the worktree's actor. A data
/// directory that is named for an actor's id stands for that actor, and any other for an actor of its own.
ActorChoice choose_actor(Context& context);

}  // namespace grite
