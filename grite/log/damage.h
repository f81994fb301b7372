#pragma once

#include <string>

#include "grite/base/error.h"

namespace grite {

constexpr const char* kHowToRepair = "run `grite doctor --fix`, which destroys nothing";

inline Error damaged_store(const std::string& cause) {
  return {Exit::failure, "the store is damaged: " + cause, kHowToRepair};
}

}  // namespace grite
