#pragma once

#include <filesystem>
#include <vector>

// The files and folders that make `store` a bare repository, and that never change. Failures throw Error.

namespace grite {

/// Built aside and renamed, so that a store is whole or absent. The caller holds the store lock.
void create_store(const std::filesystem::path& store);

/// Those that are missing or hold something else.
std::vector<std::filesystem::path> layout_faults(const std::filesystem::path& store);

/// Writes those again, durably. The caller holds the store lock.
void complete_layout(const std::filesystem::path& store);

}  // namespace grite
