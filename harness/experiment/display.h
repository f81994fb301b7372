#pragma once

#include <map>
#include <string>

#include "grite/base/json_fwd.h"
#include "grite/commands/page.h"

// The command's `runs`, for people.

namespace grite::harness::experiment {

/// SVG by file name: figures against the number of agents for each pool, and against the pool's size for each
/// team if there are several pools.
std::map<std::string, std::string> charts_of_runs(const Json& runs);

void render_runs(const Json& data, Page& page);

}  // namespace grite::harness::experiment
