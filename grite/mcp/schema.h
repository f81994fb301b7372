#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grite/commands/arguments.h"
#include "grite/mcp/tools.h"

// Between a tool's parameters and JSON. `--blocked-by` is the property `blocked_by`.

namespace grite::mcp {

/// The tool's entry in `tools/list`.
Json describe(const Tool& tool);

/// The values in the object `given`, judged as on a command line. Null stands for no value, and one value for
/// a list of one. Throws Error (bad input).
Arguments read_arguments(const Tool& tool, const Json& given);

/// The words after `grite` that do what the tool was asked, with `options` of the server's own, which replace
/// the caller's of the same name. No value can be taken for an option or for a word of the command's name.
std::vector<std::string> command_line(const Tool& tool, const Arguments& arguments,
                                      const std::vector<std::string>& options);

}  // namespace grite::mcp
