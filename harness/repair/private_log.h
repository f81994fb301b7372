#pragma once

#include <filesystem>

#include "grite/log/store.h"
#include "harness/cli/workplace.h"

namespace grite::harness {

/// The remote through which a run's clones share their log, when the user's repository has joined none.
/// `grite sync` would make that repository join it for good, so commits are carried by git instead. Their
/// events are checked when they are read, as any fetched ones are. Failures throw Error.
class PrivateLog {
 public:
  /// `store` and `grite_dir` are the user's. The remote is the bare repository `remote`.
  PrivateLog(Store& store, const std::filesystem::path& grite_dir, const Workplace& place,
             std::filesystem::path remote);

  const std::filesystem::path& remote() const { return remote_; }

  /// Creates the remote, with all the user's events.
  void publish() const;
  /// Adds the remote's events to the user's log, if there is a remote.
  void take_in() const;

 private:
  Store& store_;
  Workplace git_;
  std::filesystem::path remote_;
};

}  // namespace grite::harness
