#pragma once

#include <filesystem>
#include <memory>

#include "grite/log/store.h"

namespace grite {

/// The ref that `Store::head` is, and where a fetch must put the remote's refs.
constexpr std::string_view kHeadRef = "refs/heads/log";
constexpr std::string_view kFetchedPrefix = "refs/fetched/";

/// The bare repository within a clone's grite folder.
std::filesystem::path store_path(const std::filesystem::path& grite_dir);

/// Opens the store in `grite_dir`, and creates it if need be. Many processes may do so at once.
std::unique_ptr<Store> open_git_store(const std::filesystem::path& grite_dir);

}  // namespace grite
