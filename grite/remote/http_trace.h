#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grite/base/time.h"
#include "grite/os/environment.h"
#include "grite/os/fd.h"

namespace grite {

/// The HTTP headers of one git command, which git shows in no other way. They are kept in memory only.
/// It stays empty without /proc, and if the user sends git's HTTP trace to a file.
class HttpTrace {
 public:
  /// Points git, as run with `env`, at this object.
  explicit HttpTrace(Environment& env);

  /// The `Authorization` and `Proxy-Authorization` headers that git sent.
  std::vector<std::string> authorizations() const;
  /// How long from `now` the server last asked to be left alone.
  std::optional<Duration> retry_after(Timestamp now) const;

 private:
  /// The whole lines of the headers called `name`, which is in lower case.
  std::vector<std::string> headers(std::string_view name) const;

  Fd file_;
};

}  // namespace grite
