#pragma once

#include <string>

#include "grite/base/error.h"

namespace grite {

inline Error damaged_store(const std::string& cause) {
  return {Exit::failure, "the store is damaged: " + cause, "run `grite doctor`"};
}

}  // namespace grite
