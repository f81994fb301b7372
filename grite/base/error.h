#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "grite/base/json_fwd.h"

namespace grite {

/// The process's exit code. The values are a public interface.
enum class Exit {
  ok = 0,
  failure = 1,
  bad_input = 2,
  not_found = 3,
  conflict = 4,
  environment = 5,
  daemon = 6,
  check_failed = 7,
};

/// A failure that the user can understand: what happened, and in `hint` what to do about it.
class Error : public std::runtime_error {
 public:
  Error(Exit exit, const std::string& message, std::string hint = {},
        std::shared_ptr<const Json> details = {})
      : std::runtime_error(message), exit_(exit), hint_(std::move(hint)), details_(std::move(details)) {}

  Exit exit() const { return exit_; }
  const std::string& hint() const { return hint_; }
  /// Facts for programs, or null.
  const Json* details() const { return details_.get(); }

 private:
  Exit exit_;
  std::string hint_;
  std::shared_ptr<const Json> details_;
};

}  // namespace grite
