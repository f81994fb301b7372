#pragma once

#include <string>
#include <string_view>

#include "grite/state/entry.h"

// The fixed set of refs on the remote, less their prefix.

namespace grite {

constexpr unsigned kLaneCount = 16;
constexpr std::string_view kPathGate = "gates/paths";

/// `lanes/0` to `lanes/f`.
std::string lane_ref(unsigned lane);

/// `gates/paths` for all that involves paths; else `gates/00` to `gates/ff`, by the subject's hash.
std::string gate_ref(const Entry& entry);

/// Whether `ref` is one of those. Any other ref under the prefix is left alone.
bool is_log_ref(std::string_view ref);

}  // namespace grite
