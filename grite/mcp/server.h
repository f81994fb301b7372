#pragma once

#include "grite/commands/command.h"

namespace grite::mcp {

/// `grite mcp`, for the table.
Area area();

}  // namespace grite::mcp
