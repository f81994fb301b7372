#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "grite/host/repository.h"
#include "grite/os/held_file.h"
#include "grite/os/process_identity.h"
#include "grite/presence/site.h"

// A tie makes claims last as long as a process. It is a file in the grite folder, made before any claim that
// it covers, and served by the keeper of its pid space. Failures throw Error.

namespace grite {

struct Tie {
  std::filesystem::path file;
  Actor actor;
  ProcessIdentity process;
  /// It covers the claims that this request wins. Absent: all the actor's claims.
  std::optional<RequestId> request;
  /// Those claims, once the keeper has looked them up.
  std::optional<std::vector<EventId>> claims;
  bool offline = false;
  /// Where its settings come from: the worktree, the git directory that outlasts it, and the variables that
  /// lead to settings. None of those holds a secret.
  std::filesystem::path root;
  std::filesystem::path common_dir;
  Environment variables;

  bool covers(const Turn& claim) const;
};

std::filesystem::path ties_folder(const std::filesystem::path& grite_dir);

/// What the names of this pid space's ties start with. Empty where no pid can be judged.
const std::string& tie_prefix();

/// A tie of all the caller's claims, not yet saved.
Tie new_tie(const Repository& repository, const Environment& env, const Caller& caller,
            const ProcessIdentity& process);

/// Durable on return. While the result is held, the keeper knows that the tie's maker is still at work.
HeldFile hold_tie(const Tie& tie);
void save_tie(const Tie& tie);

/// Those of all pid spaces. A file that is no tie is removed.
std::vector<Tie> load_ties(const std::filesystem::path& grite_dir);

/// Whether the tie's pid means anything to this process.
bool is_of_this_space(const Tie& tie);

/// The environment to act for `tie` in, given the keeper's own.
Environment environment_of(const Tie& tie, Environment keepers);

/// Releases, in this clone only, the claims that `tie` covers and that began by `ended`, and removes it. The
/// end of a run spares what another live tie covers. Returns how many it released.
std::size_t end_tie(const Site& site, const Tie& tie, Timestamp ended);

}  // namespace grite
