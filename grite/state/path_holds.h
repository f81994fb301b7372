#pragma once

#include <optional>
#include <vector>

#include "grite/state/glob.h"
#include "grite/state/state.h"

namespace grite {

/// The paths that `claim`, a claim of `entry`'s subject, covers.
std::vector<Glob> globs_of(const Entry& entry, const Claim& claim);

/// The live claims that cover paths. They are read on first use.
class PathHolds {
 public:
  struct Hold {
    Subject subject;
    Turn claim;
    std::vector<Glob> globs;
  };

  /// With `gated_only`, provisional events are not heeded.
  PathHolds(const State& state, Timestamp now, bool gated_only)
      : state_(state), now_(now), gated_only_(gated_only) {}

  /// A claim of another subject than `own`, and not by `exempt`, that overlaps one of `globs`; or null.
  const Hold* overlapping(const std::vector<Glob>& globs, const Subject& own,
                          const std::optional<ActorId>& exempt = {});

 private:
  const State& state_;
  Timestamp now_;
  bool gated_only_;
  std::optional<std::vector<Hold>> holds_;
};

}  // namespace grite
