#pragma once

#include <span>
#include <string>

#include "grite/commands/command.h"

namespace grite {

/// What some areas add to the man page.
std::string manual_of(std::span<const Area> listed);

/// grite(1) in roff, with the commands of the extensions that are installed. It is all ASCII.
std::string manual();

}  // namespace grite
