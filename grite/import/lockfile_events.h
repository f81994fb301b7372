#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "grite/event/event.h"
#include "grite/import/lockfile_trace.h"

namespace grite {

/// Who the actor of a claim is.
enum class Attribution : std::uint8_t { by_author, by_claim };

/// `by_claim` where one author took every step, since the authors then tell nobody apart.
Attribution attribution_of(std::span<const Lockfile> files);

Subject subject_of(const Lockfile& file);

struct LockfileEvents {
  /// Each comes after those that it follows.
  std::vector<Event> events;
  /// The claims that are new, those that are known and newly released, and the other known ones.
  std::int64_t created = 0;
  std::int64_t updated = 0;
  std::int64_t unchanged = 0;
};

/// The events of the steps that `logged`, the subject's events so far, do not have. A step is known by its
/// commit, so it is not repeated when the attribution has changed. Claims that a shallow clone cuts off are
/// left out, with their releases. Any thread may call.
LockfileEvents sign_lockfile(const Lockfile& file, Attribution attribution, std::span<const Event> logged);

}  // namespace grite
