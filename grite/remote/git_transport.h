#pragma once

#include <memory>

#include "grite/host/repository.h"
#include "grite/host/settings.h"
#include "grite/remote/transport.h"

namespace grite {

/// The way from the repository's store to its remote, by the `git` in the PATH of `env`. Null when there is
/// no remote. It does no I/O until it is used, and by then the store must exist.
std::shared_ptr<Transport> make_git_transport(const Repository& repository, const Settings& settings,
                                              const Environment& env);

}  // namespace grite
