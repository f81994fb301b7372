#pragma once

#include <string>
#include <string_view>

#include "grite/base/error.h"
#include "grite/host/settings.h"
#include "grite/os/process.h"

namespace grite {

/// `text` with each URL in it stripped of its user, password and query.
std::string without_credentials(std::string_view text);

/// The remote's name, or else its URL. It holds no credential.
std::string remote_label(const RemoteChoice& remote);

/// What to tell the user of a `git fetch` or `git push --porcelain` that failed. It holds no credential.
Error explain_fetch(const ProcessResult& result, const RemoteChoice& remote, Duration timeout);
Error explain_push(const ProcessResult& result, const RemoteChoice& remote, Duration timeout);

}  // namespace grite
