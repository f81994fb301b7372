#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "grite/base/error.h"
#include "grite/base/id.h"

namespace grite {

/// Moves a ref of the remote to `commit`, if it is at `expected` (absent: if it does not exist).
struct RefUpdate {
  /// Less the remote's prefix: `gates/a7`.
  std::string ref;
  std::optional<CommitId> expected;
  CommitId commit;
};

struct PushResult {
  /// The refs that the remote said are now at their commit. Of the others nothing is known.
  std::set<std::string> accepted;
  /// What to tell the user if the others turn out not to have moved. Set whenever there are others.
  std::optional<Error> failure;
  /// The remote did not answer in time, so asking again now is no use.
  bool timed_out = false;
};

/// The way to the remote. The caller holds the remote lock.
class Transport {
 public:
  virtual ~Transport() = default;

  /// The remote, for messages. It holds no credential.
  virtual std::string name() const = 0;

  /// Makes `Store::fetched` equal to the remote's lanes and gates, with their commits durable in the store.
  /// A remote without any is no error. Throws Error (environment).
  virtual void fetch() = 0;

  /// One push. Each update succeeds or fails by itself.
  virtual PushResult push(std::span<const RefUpdate> updates) = 0;
};

}  // namespace grite
