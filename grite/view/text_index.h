#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "grite/state/entry.h"
#include "grite/view/database.h"

// Finds tasks by their text. Each index narrows a search down, and the caller tests what it finds.

namespace grite {

/// The title, body and aliases.
std::string searched_text(const Task& task);

/// Brings both indexes up to a change of the task in `row` of `entries`. `was` is null for a new task.
void index_text(Database& database, std::int64_t row, const Task* was, const Task& is);

/// An FTS5 query for `task_text` that matches every task whose text holds all of `words`, even within other
/// words. Empty if none of them has three characters.
std::string search_terms(std::span<const std::string_view> words);

/// The newest rows whose titles have one of the rarest words of `title`, as any must that is `percent` like
/// it.
std::set<std::int64_t> rows_with_rare_words(Database& database, std::string_view title, int percent);

}  // namespace grite
