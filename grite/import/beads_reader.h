#pragma once

#include "grite/import/format.h"

namespace grite {

/// The JSON lines that `bd export` writes, and the JSON array of `bd list --json`.
extern const Format kBeadsFormat;

}  // namespace grite
