#pragma once

#include <span>
#include <string>
#include <vector>

#include "grite/event/event.h"
#include "grite/import/record.h"

namespace grite {

struct FirstImport {
  /// A create, the comments, and a close if the record is closed; each follows the one before.
  std::vector<Event> events;
  /// Why there are no events.
  std::string fault;
};

/// The events that bring each record into the log. They depend on the record alone, down to the last byte.
std::vector<FirstImport> sign_first_imports(std::span<const Record* const> records);

}  // namespace grite
