#pragma once

#include "grite/import/format.h"

namespace grite {

/// A sheet of tasks as Excel, Jira or Linear saves it, or as someone typed it.
extern const Format kCsvFormat;

}  // namespace grite
