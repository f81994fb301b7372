#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>

#include "grite/commands/context.h"

// The files that a command line names, from the caller's directory.

namespace grite {

/// Hands the file, or standard input for `-`, to `take` piece by piece. Throws Error (bad input) if it cannot
/// be read.
void stream_argument_file(const Context& context, const std::string& name,
                          const std::function<void(std::string_view)>& take);

/// The whole file, or standard input for `-`. Throws Error (bad input) if it cannot be read or is over
/// `limit` bytes.
std::string read_argument_file(const Context& context, const std::string& name, std::size_t limit);

/// Replaces the file, or the one that it links to, with what `writer` writes. If that fails, it stays as it
/// was. Returns its absolute path.
std::filesystem::path write_argument_file(const Context& context, const std::string& name,
                                          const std::function<void(Output&)>& writer);

}  // namespace grite
