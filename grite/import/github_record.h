#pragma once

#include <string_view>

#include "grite/import/json_passages.h"
#include "grite/import/record.h"

// What one GitHub issue means, in gh's spelling or the REST API's.

namespace grite {

constexpr std::string_view kGithub = "github";

/// False for all that beads could have written, which has an id of its own making.
bool is_from_github(const SortedJson& object);

bool is_pull_request(const SortedJson& object);

/// Its id is `owner/repo#12`; `#12` without a URL; empty without a number too. Throws Error (bad input) that
/// names the member at fault.
Record github_record(SortedJson issue);

}  // namespace grite
