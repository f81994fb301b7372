#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/search/edits.h"
#include "harness/search/memory.h"
#include "kernels/oracle/verify.h"

namespace grite::harness::editing {

/// A file with more tokens is not searched.
constexpr std::size_t kMostSearchedTokens = 10'000;

/// What a kernel is to compute.
struct Purpose {
  std::string op;
  /// The op's file, for its constants and functions, and the names of its dims.
  std::string definition;
};

/// The edits of `source` that might mend `failure`, each once, the likeliest first. It runs nothing.
/// `Edit::statement` is null.
std::vector<Edit> propose(std::string_view source, const kernels::Failure& failure, const Purpose& purpose,
                          const Memory& memory);

}  // namespace grite::harness::editing
