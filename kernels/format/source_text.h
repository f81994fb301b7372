#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/error.h"

namespace grite::kernels {

struct SourceOptions;

constexpr std::size_t kMostSourceBytes = std::size_t{4} << 20;

/// Bad input, as `NAME:LINE: cause`, or `NAME: cause` for line 0.
Error error_at(std::string_view name, int line, std::string_view cause, std::string hint = {});

/// Throws Error (bad input) unless it is a regular file of at most kMostSourceBytes.
std::string read_source(const std::filesystem::path& path, const std::string& name);

/// UTF-8, UTF-16 or Windows-1252, as UTF-8 with line feeds and no byte order mark. Throws Error (bad input)
/// for what is no text, or too large.
std::string decode_source(std::string_view bytes, const std::string& name);

/// The decoded text of the file at the canonical `path`, or of what stands for it in `options`.
std::string read_overridden(const std::filesystem::path& path, const std::string& name,
                            const SourceOptions& options);

/// `text` with `to` for each `from`, which is not empty.
std::string replaced(std::string_view text, std::string_view from, std::string_view to);

/// A `#line` directive, with a line feed on either side.
std::string line_directive(int line, const std::filesystem::path& file);

/// A `//` comment that has a line to itself.
struct Comment {
  int line = 0;
  /// Without its slashes and the white space at its ends.
  std::string text;
};

struct SplitSource {
  /// Without comments, and with continued lines joined.
  std::string code;
  std::vector<Comment> comments;
};

SplitSource split_source(std::string_view source);

}  // namespace grite::kernels
