#pragma once

#include <span>
#include <string>

#include "kernels/format/kernel_file.h"
#include "kernels/format/source_text.h"

// The header lines that say where the code is and how to preprocess it: `source:`, `include:` and `define:`.
// The others are read later, since they use its macros.

namespace grite::kernels {

/// Whether it is a `source:` line, and not prose that credits one.
bool is_source_line(const Comment& comment, bool file_has_code);

/// If there is a `source:` line, fills in the real file, the folders and the defines, and moves `source` to
/// `header_text`. Throws Error (bad input) as `NAME:LINE: cause`.
void read_source_lines(const SplitSource& parts, KernelFile& kernel);

}  // namespace grite::kernels
