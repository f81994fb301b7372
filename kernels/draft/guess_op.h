#pragma once

#include <string>
#include <string_view>

#include "kernels/draft/sites.h"

namespace grite::kernels::drafting {

/// The built-in op that the names of the kernels, of their host function or of their parameters point to,
/// else the one that `file_stem` does. Empty if none does.
std::string guess_op(const Pipeline& pipeline, std::string_view file_stem);

}  // namespace grite::kernels::drafting
