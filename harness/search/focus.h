#pragma once

#include <string>
#include <vector>

#include "harness/search/proposals.h"

// Keeps a search of a real file to the device code that a kernel's launches reach.

namespace grite::harness::editing {

/// `kernel`, which has a `source:` line, once for each file that has such code, the real file first. That
/// file is its `editable_path`, and so the one that a search of it edits.
std::vector<kernels::KernelFile> focuses_of(const kernels::KernelFile& kernel);

/// As `propose`, for `text` as the editable text of `kernel`.
std::vector<Edit> propose_for(const kernels::KernelFile& kernel, const std::string& text,
                              const kernels::Failure& failure, const Purpose& purpose, const Memory& memory);

}  // namespace grite::harness::editing
