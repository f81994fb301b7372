#pragma once

#include "grite/commands/context.h"
#include "grite/import/importer.h"

namespace grite {

/// Merges the log of a bundle, as a sync would. The report counts the tasks that the bundle has.
ImportReport import_bundle(Context& context, std::string_view bytes);

}  // namespace grite
