#pragma once

#include <string_view>

#include "grite/import/json_passages.h"

namespace grite {

/// The array in a chunk file of the Rust grite's log. Throws Error (bad input) that names the cause if the
/// file is no chunk, or is past a limit.
SortedJson decode_rust_chunk(std::string_view bytes);

}  // namespace grite
