#pragma once

#include <string>

#include "grite/commands/command.h"

namespace grite {

/// `--title TEXT`, or `ID`.
std::string spelling(const Parameter& parameter);

/// `grite close ID [--reason TEXT]`
std::string usage(const Command& command);

/// The text of docs/cli.md.
std::string reference();

}  // namespace grite
