#pragma once

#include <vector>

#include "kernels/format/kernel_file.h"
#include "kernels/format/macros.h"
#include "kernels/format/source_text.h"

// Tells a CUDA file's header lines from its other comments. Errors are bad input, as `NAME:LINE: cause`.

namespace grite::kernels {

/// Adds each line of header_lines.h to the kernel. Throws for one that is malformed or misspelt.
void read_header(const std::vector<Comment>& comments, const Macros& macros, KernelFile& kernel);

/// Throws for a `fill-in:` line. A draft of `kernel init` would fail for its gaps, and the kernel be blamed.
void refuse_unfinished_draft(const std::vector<Comment>& comments, const KernelFile& kernel);

/// Whether there is a `launch:` or an `op:` line that is no prose.
bool declares_kernel(const std::vector<Comment>& comments);

}  // namespace grite::kernels
