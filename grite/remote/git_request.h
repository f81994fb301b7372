#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grite/base/error.h"
#include "grite/remote/git_connection.h"

namespace grite {

struct GitAnswer : ProcessResult {
  /// Set if the remote kept turning the request away for its load, or wants a longer wait than
  /// `grite.timeout`. Asking again now is no use.
  std::optional<Error> busy;
};

/// Runs a `connection_spec` for `side`. What it says of a failure holds no credential.
/// When the remote is busy, it waits as long as that asks and tries again, a few times. The wait binds every
/// process of the clone: until it is over, no request leaves for that URL.
GitAnswer ask_remote(const Repository& repository, const Settings& settings, const ProcessSpec& spec,
                     Side side = Side::fetch);

}  // namespace grite
