#pragma once

#include <span>
#include <string>

#include "grite/commands/page.h"
#include "kernels/timing/bench.h"

// Timings as JSON, and that JSON as a table, a chart or a page.

namespace grite::kernels {

/// One object for each of the timings, which are those of `files`. Speed-ups are over the first with a time.
Json encode_timings(const Timetable& measured, std::span<const std::string> files);

/// These take an array of such objects.
std::string timings_csv(const Json& timings);
std::string timings_svg(const Json& timings);

/// Takes the `data` of `kernel bench`.
void render_bench(const Json& data, Page& page);

}  // namespace grite::kernels
