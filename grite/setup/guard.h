#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grite/commands/context.h"
#include "grite/state/glob.h"

namespace grite {

/// The hidden command that fetches for `guard`, in a process that can be stopped at a time limit.
constexpr std::string_view kGuardFetch = "guard-fetch";

/// Judges changes for the caller of a command, without ever waiting long for the remote.
class Guard {
 public:
  /// The caller works in `cwd`, which is absolute.
  Guard(const Context& context, const std::filesystem::path& cwd);

  /// Throws Error (conflict), and logs a collision for each claim in the way, if another actor holds one of
  /// `paths`. It fetches first if what the clone knows is older than `max_age`, and before any refusal.
  void check(const std::vector<Glob>& paths, Duration max_age);

  /// Why the last check may have missed a claim of another clone.
  const std::optional<std::string>& warning() const { return warning_; }

 private:
  struct Obstacle;

  /// Returns whether it fetched.
  bool refresh(Duration max_age);
  std::vector<Obstacle> obstacles(const std::vector<Glob>& paths);
  Error refuse(const std::vector<Obstacle>& found);

  bool offline_;
  Clones clones_;
  /// It is offline, so that nothing but `refresh` turns to the remote.
  Context local_;
  std::optional<std::string> warning_;
};

}  // namespace grite
