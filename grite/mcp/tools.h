#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "grite/commands/command.h"

namespace grite::mcp {

enum class Effect : std::uint8_t {
  reads,
  /// It writes, and nothing that was there is lost.
  adds,
  overwrites,
};

/// A command of the table, as a model sees it.
struct Tool {
  std::string_view name;
  const Command* command = nullptr;
  std::string_view description;
  Effect effect = Effect::adds;
  /// All that a caller may give. A parameter that the command gains is not offered until it is named here.
  std::vector<Parameter> parameters;
  /// Runs instead of `command`, with the same parameters, when the argument `remove` is true.
  const Command* inverse = nullptr;
};

/// Chooses a tool's `inverse`.
inline constexpr Parameter kRemove = {"--remove", Type::flag, "", "Remove them instead"};

/// Always in the same order.
const std::vector<Tool>& tools();

/// Null if there is none of that name.
const Tool* find_tool(std::string_view name);

}  // namespace grite::mcp
