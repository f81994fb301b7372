#pragma once

#include <string>
#include <string_view>

namespace grite {

/// Quoted, without control characters. An apostrophe defuses a formula, also after a semicolon, where some
/// locales start a cell.
std::string csv_cell(std::string_view raw);

}  // namespace grite
