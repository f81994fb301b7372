#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "grite/os/process.h"

namespace grite {

/// Runs git on the store, for what libgit2 cannot do. It dies with this process.
ProcessResult git_in_store(const std::filesystem::path& grite_dir, const Environment& env,
                           std::vector<std::string> argv, std::string input = {});

}  // namespace grite
