#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "grite/client/programs.h"
#include "grite/client/protocol.h"
#include "grite/host/repository.h"

namespace grite {

/// For a new request of this process, with a random id.
Hello make_hello(const Program& core, const Repository& repository, const std::filesystem::path& cwd,
                 std::vector<std::string> argv, Environment env);

/// Has the daemon run the command on this process's standard streams, and returns its exit code.
///
/// Nothing if the command must run without the daemon. Then nothing has been written, standard input is as it
/// was, and `hello.facts.retry` says whether a daemon may have served the request before it died.
/// Throws Error: (daemon) if the daemon dies after part of the output, (environment) if a stream fails.
std::optional<int> relay(const Program& core, Hello& hello);

}  // namespace grite
