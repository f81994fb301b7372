#pragma once

#include <optional>
#include <set>
#include <string>

#include "grite/commands/context.h"
#include "grite/os/file_lock.h"
#include "grite/presence/site.h"

namespace grite::mcp {

/// A server's place in a clone: who it acts as, and which claims its client knows of. Failures throw Error.
class Seat {
 public:
  /// The actor is --actor or GRITE_ACTOR. Else it is the worktree's, or while other servers there live, that
  /// name with `-2`, `-3` and so on. It does not use the remote.
  explicit Seat(Context& context);

  const std::string& actor() const { return actor_; }
  /// Whether a shell must set GRITE_ACTOR to be the same actor.
  bool differs_from_shell() const { return differs_from_shell_; }

  /// The shortest prefix that names only this task. Any other text stays whole.
  std::string short_id(const std::string& subject) const;

  /// Notes the claims in `data`, which the client is given.
  void tell(const Json& data);

  /// Has the keeper release the claims tied to this process that the client was never told of. No command may
  /// be claiming for it meanwhile.
  void disown_untold();

 private:
  void await_predecessor() const;

  Site site_;
  std::string actor_;
  bool differs_from_shell_ = false;
  std::optional<FileLock> lock_;
  std::set<std::string> told_;
};

}  // namespace grite::mcp
