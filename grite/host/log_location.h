#pragma once

#include <string>

#include "grite/host/config.h"

// What the repository's refs say about where the log is. All who share a log must agree on that, or a task
// could have a holder in each place. Both functions add to `config.files` what their answer depends on.

namespace grite {

/// Puts the `grite.*` keys that are committed on the default branch of `remote` under those of the work tree,
/// which may be bare, sparse, or on an older branch. Only a bare partial clone fetches for this.
/// Throws Error (bad input) if git cannot parse that file and the work tree has no settings in its place.
void inherit_committed_settings(const Repository& repository, const Environment& env,
                                const std::string& remote, Config& config);

/// Whether other clones keep their log in this very repository, under `prefix`.
bool hosts_a_log(const Repository& repository, const Environment& env, const std::string& prefix,
                 Config& config);

}  // namespace grite
