#pragma once

#include <filesystem>
#include <vector>

namespace grite {

/// The Keyring's files that hold no key, or no name. Throws Error.
std::vector<std::filesystem::path> damaged_actor_files(const std::filesystem::path& grite_dir);

}  // namespace grite
