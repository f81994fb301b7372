#pragma once

#include <string>

#include "grite/base/error.h"

namespace grite {

constexpr const char* kHowToRepair = "run `grite doctor --fix`, which destroys nothing";

class DamagedStore : public Error {
 public:
  explicit DamagedStore(const std::string& cause)
      : Error(Exit::failure, "the store is damaged: " + cause, kHowToRepair) {}
};

}  // namespace grite
