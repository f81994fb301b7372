#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "grite/host/settings.h"
#include "grite/os/process.h"

namespace grite {

/// What the commands of `connection_spec` call the remote. Its URL may hold a credential, so it is in no
/// argv.
constexpr std::string_view kConnectionRemote = "grite-log";

/// `git ARGS` for the repository's store, set up to reach the remote as the user's own git would, but with no
/// prompt, no hook and a time-out. `settings` must have a remote.
ProcessSpec connection_spec(const Repository& repository, const Settings& settings, const Environment& env,
                            std::vector<std::string> args);

}  // namespace grite
