#pragma once

#include <filesystem>

#include "grite/commands/clone.h"

namespace grite {

/// Where a client stood, so that the daemon can go on working for it after it has gone.
struct Visit {
  std::filesystem::path root;
  std::filesystem::path common_dir;
  std::filesystem::path grite_dir;
  Environment env;
  bool offline = false;

  /// The client's worktree, or the main one if that has been removed. Throws Error.
  Repository repository() const;

  /// Reaches the remote as the client would. It has no signer yet. Throws Error.
  Caller caller(Clone& clone, World& world) const;
};

/// Gives back the claims that the command with this request id won. Throws Error.
void release_untold_claims(Clone& clone, World& world, const Visit& visit, RequestId request);

}  // namespace grite
