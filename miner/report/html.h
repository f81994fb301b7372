#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "grite/base/json_fwd.h"
#include "miner/report/report.h"

// What the report's page shares with the board.

namespace grite::miner {

/// The `Tables` of page/history.js, from which a timeline is drawn.
Json timeline_tables(const Trace& trace, const std::vector<Finding>& findings);

/// A Content-Security-Policy that allows this inline script and this inline style, and nothing else.
std::string content_policy(std::string_view script, std::string_view style);

}  // namespace grite::miner
