#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace grite {

/// What a coding agent's PreToolUse hook is told. The paths are absolute.
struct ToolCall {
  std::filesystem::path cwd;
  /// What the tool would write, move or delete. Empty for any other tool.
  std::vector<std::filesystem::path> files;
};

/// Reads the JSON of Claude Code or of Codex. `cwd` stands in where it names none. Throws Error (bad input).
ToolCall read_tool_call(std::string_view json, const std::filesystem::path& cwd);

}  // namespace grite
