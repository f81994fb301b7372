#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "grite/os/environment.h"

namespace grite {

/// Whether enough loose objects or packs have piled up in the store. It reads two directories.
bool needs_repack(const std::filesystem::path& grite_dir);

/// Rolls loose objects and small packs into one pack, and drops no object. Safe beside writers and fetches,
/// so it needs no store lock. False if another repack is under way. Throws Error.
bool repack(const std::filesystem::path& grite_dir, const Environment& env);

/// What `git fsck` finds wrong with the store, a line each.
std::vector<std::string> fsck(const std::filesystem::path& grite_dir, const Environment& env);

}  // namespace grite
