#pragma once

#include <cstddef>

#include "grite/base/json_fwd.h"
#include "grite/commands/page.h"

// What --json prints, cut down to what a model acts on, since each byte costs it context. Nulls, empty values
// and the ids of actors, claims and events go. Task ids are short, times are relative, and a list `x` that
// was cut has `x_more` beside it. `page` gives the short ids and the times.

namespace grite::mcp {

constexpr std::size_t kRowsShown = 20;
constexpr std::size_t kMostRowsShown = 200;
/// How far past the rows shown a list of tasks is counted.
constexpr std::size_t kRowsCounted = 500;

struct Detail {
  /// Of `tasks`.
  std::size_t rows = kRowsShown;
  /// The task is there to be read, so it has its body.
  bool whole_task = false;
};

Json compact_data(Json data, const Detail& detail, const Page& page);

/// `code`, `message`, `hint`, and beside them the details.
Json compact_error(Json error, const Page& page);

}  // namespace grite::mcp
