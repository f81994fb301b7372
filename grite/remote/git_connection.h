#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "grite/host/settings.h"
#include "grite/os/process.h"

namespace grite {

/// What the commands of `connection_spec` call the remote. Its URL may hold a credential, so it is in no
/// argv.
constexpr std::string_view kConnectionRemote = "grite-log";

/// Which of a remote's two URLs a command talks to, whether it fetches or pushes.
enum class Side : std::uint8_t { fetch, push };

/// It may hold a credential. `settings` must have a remote.
std::string url_of(const Settings& settings, Side side);

/// For work that nobody attends. The askpass program of VS Code would open a dialog even with no display.
void forbid_dialogs(Environment& env);

/// `git ARGS` for the repository's store, set up to reach `url`, one of the remote's, as the user's own git
/// would, but with no prompt, no hook and a time-out. `settings` must have a remote.
ProcessSpec connection_spec(const Repository& repository, const Settings& settings, const Environment& env,
                            const std::string& url, std::vector<std::string> args);

}  // namespace grite
