#pragma once

#include <vector>

#include "kernels/ops/shapes.h"
#include "kernels/oracle/harness.h"

namespace grite::kernels {

/// The dims that count an op's independent rows: they lead every output, and lead an input or are absent from
/// it, and the reference gives a row the same result wherever it stands. May be empty.
std::vector<std::size_t> row_dims(const Op& op);

/// The shapes at which to time a kernel, the largest first, each the nearest that it takes to an aim. The
/// first aim fills a card: 2^25 elements in a tensor or 2^33 operations. A dim whose range ends at a power of
/// two stays within it. An op with no `rows` gets only shapes at which its whole reference is quick.
std::vector<Shape> large_shapes(const Harness& harness, const std::vector<std::size_t>& rows);

}  // namespace grite::kernels
