#pragma once

#include "grite/base/error.h"

namespace grite {

/// Thrown by `Transport::fetch` when the repository that takes the pushes failed, as this error tells, and
/// `Store::fetched` was filled from the remote's separate fetch URL instead. That may lag by any amount.
class OnlyMirrorAnswered : public Error {
 public:
  explicit OnlyMirrorAnswered(const Error& cause) : Error(cause) {}
};

}  // namespace grite
