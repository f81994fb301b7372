#pragma once

#include <span>
#include <string>

#include "grite/import/importer.h"

namespace grite {

/// The event with which the importer vouches for `imported`, read from what `file` names.
Import import_summary(std::span<const Event> imported, const ImportReport& report, std::string file);

}  // namespace grite
