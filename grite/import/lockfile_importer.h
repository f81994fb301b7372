#pragma once

#include <string_view>

#include "grite/import/folder_history.h"
#include "grite/import/importer.h"

namespace grite {

constexpr std::string_view kLockfiles = "lockfiles";

/// Adds a claim for each file that was committed to the folder, and a release for each deletion, less those
/// that the log has: all of them or nothing. The report counts claims.
ImportReport import_lockfiles(Engine& engine, Caller& caller, const FolderHistory& history);

}  // namespace grite
