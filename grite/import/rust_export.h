#pragma once

#include <string_view>

#include "grite/import/format.h"

namespace grite {

/// The name of the format, for both the log and the export of the Rust grite.
constexpr std::string_view kRustGrite = "grite-rs";

/// What its `grite export --format json` writes.
extern const Format kRustFormat;

}  // namespace grite
