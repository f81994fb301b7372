#pragma once

#include <span>
#include <string>

#include "grite/commands/command.h"

namespace grite {

/// `--title TEXT`, or `ID`.
std::string spelling(const Parameter& parameter);

/// `grite close ID [--reason TEXT]`
std::string usage(const Command& command);

// What some areas add to `grite help`, to the index of the reference, and to its body.
std::string overview_of(std::span<const Area> listed);
std::string index_of(std::span<const Area> listed);
std::string sections_of(std::span<const Area> listed);

/// The text of docs/cli.md.
std::string reference();

}  // namespace grite
