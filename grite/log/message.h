#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grite/event/event.h"

namespace grite {

/// A commit's message: a header line, a blank line, and one event a line.
/// A `nonce` in the header makes the commit unlike any other.
std::string commit_message(std::span<const Event> events, std::string_view nonce = {});

/// The lines after the header. They point into `message`, and may or may not be events.
std::vector<std::string_view> message_lines(std::string_view message);

}  // namespace grite
