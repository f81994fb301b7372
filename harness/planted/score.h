#pragma once

#include <vector>

#include "grite/base/json_fwd.h"
#include "harness/planted/episode.h"

namespace grite::harness::planted {

/// Compares the `findings` of `grite mine` with the faults of episodes that have been played. A fault is
/// matched by at most one finding, so a second report of it is false. The result has
///
/// - `modes`: `mode`, `episodes`, `near_misses`, `planted` (faults, also those of other modes' episodes),
///   `found`, `true_positives`, `false_positives`, `misses`, `precision` and `recall` (null if undefined),
///   `target`, `met`;
/// - `false_findings` and `missed`, each with its episode;
/// - `met`: whether every mode meets its target.
Json score(const std::vector<Episode>& episodes, const Json& findings);

/// `episode`, `kind`, `about`, `way`, `venue` and `faults`.
Json truth_of(const Episode& episode);

}  // namespace grite::harness::planted
