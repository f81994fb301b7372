#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

// Each target gives any bytes to one of grite's parsers, and checks what it promises of them. A refusal by
// Error is no fault. A target that finds one throws, and has no other way to fail.

namespace grite::fuzz {

/// Lines of a log. Each is decoded as it is and once more with a valid signature, and the events are folded.
void events(std::string_view input);

/// What arrives on a socket.
void frames(std::string_view input);

/// A letter for the format, a byte of options, and a file.
void imports(std::string_view input);

/// Three lines: two globs and a path.
void globs(std::string_view input);

/// A letter for the kind of kernel, and up to three files with form feeds between them.
void kernel_headers(std::string_view input);

/// The scratch folder that holds the files of `kernel_headers`.
const std::filesystem::path& kernel_folder();

inline void require(bool holds, std::string_view promise) {
  if (!holds) throw std::logic_error("broken promise: " + std::string(promise));
}

/// Takes from `input` what comes before the first `separator`, or all of it, and drops the separator.
inline std::string_view take_until(std::string_view& input, char separator) {
  const std::string_view part = input.substr(0, input.find(separator));
  input.remove_prefix(part.size() + (part.size() < input.size() ? 1 : 0));
  return part;
}

}  // namespace grite::fuzz
