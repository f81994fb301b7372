#pragma once

#include <filesystem>

#include "grite/setup/plan.h"

namespace grite {

/// Registers `grite mcp` in a `config.toml` of Codex. A server called grite that the user wrote or changed
/// stays as it is. `file` is for messages.
Amendment codex_server(const std::filesystem::path& file);

}  // namespace grite
