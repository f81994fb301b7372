#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernels/draft/sites.h"
#include "kernels/ops/op.h"

namespace grite::kernels::drafting {

/// What a pipeline's pointers stand for in a header.
struct Buffers {
  /// Tensors and scratch buffers, by the host's names. An unknown one has no entry.
  std::map<std::string, std::string> names;
  std::vector<Element> dtypes;
  /// The values of `scratch:` lines, and the names for `zeroed:`.
  std::vector<std::string> scratch;
  std::vector<std::string> zeroed;
  /// What the user must settle, a clause each.
  std::vector<std::string> gaps;
};

/// `op` may be null.
Buffers match_buffers(const Program& program, const Pipeline& pipeline, const Op* op);

/// What the pointer that is parameter `index` points to, in this launch, such as `float4` or `scalar_t`.
std::string pointee_of(const Program& program, const Site& site, std::size_t index);
/// Whether that is several elements, so that a buffer needs a cast.
bool is_vector_type(const std::string& pointee);

}  // namespace grite::kernels::drafting
