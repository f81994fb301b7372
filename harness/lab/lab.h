#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "grite/base/time.h"
#include "harness/cli/workplace.h"

namespace grite::harness {

struct LabOptions {
  /// Each clone has a daemon. Otherwise every command runs in a process of its own. Neither syncs unasked.
  /// Daemons are the cheaper at about 10 commands a clone: 32 such clones took 14 CPU-s with, and 18 without.
  bool daemon = false;
};

/// What all clones have asked of the remote, by grite or by plain git. Subtract two to meter a stretch. The
/// counts are of the server processes that git reports to GIT_TRACE, so the meter starts none of its own.
struct Traffic {
  /// Attempts: accepted, refused, or made while cut off.
  std::int64_t pushes = 0;
  /// Fetches and listings of refs.
  std::int64_t fetches = 0;
  /// The objects that pushes left on the remote, as it stores them: compressed, and nearly all without
  /// deltas.
  std::int64_t bytes = 0;

  friend Traffic operator-(const Traffic& after, const Traffic& before) {
    return {after.pushes - before.pushes, after.fetches - before.fetches, after.bytes - before.bytes};
  }
};

/// A scratch folder with one bare remote and its clones, which know nothing of the user's git and grite
/// settings. Any thread may call. So that a signal also reaches the destructor, the program calls
/// `catch_stop_signals` first and `throw_if_interrupted` in its loops (harness/cli/stop.h).
class Lab {
 public:
  /// The folder is in TMPDIR, else in memory if there is room. Throws Error (environment).
  explicit Lab(LabOptions options = {});
  /// Stops the clones' daemons and removes the folder. End your own processes first.
  ~Lab();
  Lab(const Lab&) = delete;
  Lab& operator=(const Lab&) = delete;

  /// Callers may keep files of their own here.
  const std::filesystem::path& dir() const { return dir_; }
  /// The bare repository.
  Workplace remote() const;

  /// A new clone on the unborn branch `main`, with the remote as `origin`. It has fetched nothing, and its
  /// first `grite sync` joins. `name`, of letters, digits, `-` and `_`, is its folder and its actor. grite's
  /// clock in it is `skew` ahead. A process started with its `dir()` and `env()` gets the same by
  /// `Workplace(current_path(), Environment::of_process())`. Throws Error, or Interrupted.
  Workplace clone(std::string_view name, Duration skew = {}) const;

  /// Since the lab was made. It starts no process.
  Traffic traffic() const;

 private:
  std::filesystem::path dir_;
  Workplace base_;
};

/// Until `heal`, the remote cannot be reached from this clone of a lab. Any process may call, at any time,
/// and twice.
void cut_off(const Workplace& clone);
void heal(const Workplace& clone);

}  // namespace grite::harness
