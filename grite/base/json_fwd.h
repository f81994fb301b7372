#pragma once

#include <nlohmann/json_fwd.hpp>

namespace grite {

/// Keeps members in the order written. Include <nlohmann/json.hpp> in source files only: it is slow to parse.
using Json = nlohmann::ordered_json;

}  // namespace grite
