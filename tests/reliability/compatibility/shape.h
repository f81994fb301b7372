#pragma once

#include <string>
#include <vector>

#include "grite/base/json_fwd.h"

// A shape is JSON that says what a later release must still print. A value stands for itself, but for the
// strings "<string>", "<integer>", "<number>", "<boolean>" and "<any>", which stand for any of their type. An
// object may have gained members. An array that ends in "<more>" may have gained elements, anywhere.

namespace grite::test {

/// What two runs of one command have in common, less prose and measurements. With `any_numbers`, all numbers
/// count as measurements.
Json common_shape(const Json& first, const Json& second, bool any_numbers);

/// One line for each place where `actual` departs from `shape`.
std::vector<std::string> departures(const Json& shape, const Json& actual);

}  // namespace grite::test
