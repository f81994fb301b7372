#pragma once

#include <functional>
#include <string_view>

#include "grite/event/payload.h"

namespace grite {

/// Gets a member's name in the log, such as `body`, and its text.
using TextVisitor = std::function<void(std::string_view member, const std::string& text)>;

/// Visits every string in `payload`, those within lists and objects too.
void each_text(Payload payload, const TextVisitor& visit);

}  // namespace grite
