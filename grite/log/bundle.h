#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "grite/base/id.h"
#include "grite/os/environment.h"

// The log as one file, in git's bundle format. Failures throw Error.

namespace grite {

/// Whether `bytes` start as a bundle does, of a log or not.
bool is_bundle(std::string_view bytes);

/// The log must not be empty.
void write_bundle(const std::filesystem::path& grite_dir, const Environment& env,
                  const std::filesystem::path& file);

/// Puts the bundle's commits into the store, durably, and returns the tips of its log, lanes and gates. They
/// are not yet part of the log. A bundle that is damaged, or has none of those refs, is bad input and adds
/// nothing.
std::vector<CommitId> unpack_bundle(const std::filesystem::path& grite_dir, const Environment& env,
                                    std::string_view bytes);

}  // namespace grite
