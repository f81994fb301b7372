#pragma once

#include <nlohmann/json.hpp>

#include "grite/commands/context.h"

namespace grite {

/// What `wal_head` holds: the commit that reaches the clone's whole log, or null while that is empty.
inline Json log_head(Context& context) {
  const auto head = context.clone().store().head();
  return head ? Json(head->hex()) : Json();
}

}  // namespace grite
