#pragma once

#include <vector>

#include "grite/presence/tie.h"

// What the keeper asks of the remote in a tie's name, with the settings of the tie's worktree. `env` is the
// keeper's. Each may block, and failures throw Error.

namespace grite {

/// Renews the claims of `due` for as long as their last lease. One that has ended meanwhile is passed over.
void renew_for(const Site& site, const Tie& tie, const Environment& env, const std::vector<Entry>& due);

/// Syncs, if the tie's claims go through a remote. While that fails, it goes on trying for some minutes.
void push_for(const Site& site, const Tie& tie, const Environment& env);

}  // namespace grite
