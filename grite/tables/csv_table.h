#pragma once

#include <string>
#include <vector>

#include "grite/base/json_fwd.h"

namespace grite {

/// A header, and a line for each object of `rows`. A member that is null or missing is an empty cell, and a
/// fraction has six significant digits.
std::string csv_table(const std::vector<std::string>& columns, const Json& rows);

}  // namespace grite
