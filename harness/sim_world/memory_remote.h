#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "grite/log/store.h"
#include "grite/remote/transport.h"

namespace grite::harness {

/// A git host's refs. The commits are in the simulation's CommitTable.
class MemoryRemote {
 public:
  struct Counters {
    /// Calls that were made, whatever became of them.
    std::int64_t fetches = 0;
    std::int64_t pushes = 0;
    /// Updates that arrived.
    std::int64_t moved = 0;
    std::int64_t refused = 0;
  };
  using MoveHook = std::function<void(const RefUpdate&)>;

  const Tips& refs() const { return refs_; }
  Counters& counters() { return counters_; }

  /// Compare and swap. As in git, it is also true if the ref is at the commit already.
  bool update(const RefUpdate& update);
  /// `hook` runs after each update that moved a ref. It must not wait.
  void after_move(MoveHook hook) { after_move_ = std::move(hook); }

  void wipe() { refs_.clear(); }
  /// Puts back what `refs` once returned, or any mix of such.
  void rewind(Tips earlier) { refs_ = std::move(earlier); }

 private:
  Tips refs_;
  Counters counters_;
  MoveHook after_move_;
};

}  // namespace grite::harness
