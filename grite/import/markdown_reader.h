#pragma once

#include "grite/import/format.h"

namespace grite {

/// The items of Markdown checklists.
extern const Format kMarkdownFormat;

}  // namespace grite
