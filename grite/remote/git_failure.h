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

/// Whether the remote turned a request away for its load, or for a limit on the rate of requests.
bool says_busy(const ProcessResult& result);
/// What to tell the user then, if it is left alone for `wait`. `result` is empty if it was not even asked.
Error explain_busy(const ProcessResult& result, const RemoteChoice& remote, Duration wait);

/// What to tell the user of a `git fetch` or `git push --porcelain` that failed. Its URLs hold no credential.
Error explain_fetch(const ProcessResult& result, const RemoteChoice& remote, Duration timeout);
Error explain_push(const ProcessResult& result, const RemoteChoice& remote, Duration timeout);

}  // namespace grite
