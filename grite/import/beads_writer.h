#pragma once

#include <functional>
#include <string_view>

#include "grite/view/view.h"

namespace grite {

/// Writes every task as a line of beads JSONL, line feed included.
/// An imported task that has not changed comes out with the fields that it came in with.
void write_beads(const View& view, const std::function<void(std::string_view)>& write);

}  // namespace grite
