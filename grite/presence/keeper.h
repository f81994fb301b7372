#pragma once

#include <filesystem>

#include "grite/os/environment.h"
#include "grite/presence/site.h"

// The keeper is the one process for each clone and pid space that serves its ties. A lock decides who it is.

namespace grite {

/// Starts `grite keep` in the background if this pid space has ties and no keeper. Without ties it costs one
/// system call. Any thread may call.
void ensure_keeper(const Site& site);

/// Renews tied claims at half their lease, and releases and pushes them when their process ends. Returns when
/// no tie is left, the clone is deleted, or another keeper serves. A process that is dead already is taken to
/// have ended at `called`, so that it takes no later claim with it.
void keep(const Site& site, const Environment& env, Timestamp called);

}  // namespace grite
