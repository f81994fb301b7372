#pragma once

#include <string>

#include "harness/cli/workplace.h"

namespace grite::harness {

/// While it lasts, no other machine opens or audits the run's tasks, and the log is as the remote has it.
/// What was written meanwhile is sent before the next one's turn.
class Turn {
 public:
  /// `name` is the run's. Only a `shared` run has others to exclude, and only a `joined` one a remote.
  /// Throws Error, or Interrupted while it waits.
  Turn(Workplace repository, const std::string& name, bool shared, bool joined);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

 private:
  Workplace repository_;
  /// A path that no file has, whose claim is the turn. Empty if none is needed.
  std::string token_;
  bool joined_;
};

}  // namespace grite::harness
