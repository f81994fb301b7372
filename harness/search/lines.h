#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// The difference between two texts that a few edits part.

namespace grite::harness::editing {

/// Each with its line feed.
using Lines = std::vector<std::string_view>;

Lines lines_of(std::string_view text);
/// `count` lines as one text.
std::string_view span_of(const Lines& lines, std::size_t first, std::size_t count);

/// So many lines were removed at one index, and so many added at the other.
struct Hunk {
  std::size_t before = 0;
  std::size_t removed = 0;
  std::size_t after = 0;
  std::size_t added = 0;
};

std::vector<Hunk> hunks_between(const Lines& before, const Lines& after);

/// As `diff -u` has it.
std::string unified_diff(std::string_view name, std::string_view before, std::string_view after);

/// The file `bytes`, changed so that it decodes to `text`. Lines that stay keep their bytes; new ones get the
/// file's encoding and their neighbour's line end. Throws Error (bad input) if `bytes` is no text.
std::string with_text(std::string_view bytes, std::string_view text);

}  // namespace grite::harness::editing
