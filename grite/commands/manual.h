#pragma once

#include <span>
#include <string>
#include <string_view>

#include "grite/commands/command.h"

namespace grite {

/// Given as its only argument, it makes an extension print `manual_of` its own areas.
constexpr std::string_view kManualQuestion = "--print-manual";

/// What some areas add to the man page.
std::string manual_of(std::span<const Area> listed);

/// grite(1) in roff, with the commands of the extensions that are installed. It is all ASCII.
std::string manual();

}  // namespace grite
