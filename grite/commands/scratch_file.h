#pragma once

#include <filesystem>
#include <functional>

#include "grite/commands/output.h"

namespace grite {

/// For a library or program that can write only to a path: `make` creates that file in a private folder, and
/// its bytes go to `output`.
void write_by_way_of_file(Output& output, const std::function<void(const std::filesystem::path&)>& make);

}  // namespace grite
