#pragma once

#include "grite/host/settings.h"
#include "grite/import/importer.h"

// A clone does not fetch the Rust grite's log, so often only the remote has it. `settings` must have a
// remote.

namespace grite {

/// False too if the remote cannot be reached, or takes more than a few seconds.
bool remote_has_rust_log(const Repository& repository, const Settings& settings, const Environment& env);

/// As `import_rust_log`, from a scratch repository in the grite folder, so that the user's is not written.
ImportReport import_remote_rust_log(Engine& engine, Caller& caller, const Repository& repository,
                                    const Settings& settings, const Environment& env, Timestamp now);

}  // namespace grite
