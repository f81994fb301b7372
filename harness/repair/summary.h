#pragma once

#include "grite/commands/page.h"
#include "harness/repair/backlog.h"
#include "harness/repair/story.h"
#include "harness/repair/survey.h"

// The result of a run as JSON, and that JSON for a person.

namespace grite::harness {

/// The lists of paths, `skips`, `files` and the totals.
Json encode_results(const Survey& survey, const std::map<std::string, Ticket>& tickets,
                    const std::map<std::string, Effort>& efforts);

/// Adds `duplicate_rate`, `metrics` and the `findings` on the tasks of `files` to a result, from the `data`
/// of `grite mine`.
void add_findings(Json& result, const Json& mined);

void render_summary(const Json& result, Page& page);

}  // namespace grite::harness
