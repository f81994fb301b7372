#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/files/file_tracker.h"

// The file's format, and what a careful person makes of a conflict in it. No I/O.

namespace grite::harness {

inline constexpr const char* kTaskFile = "tasks.jsonl";

/// Throws Error if a line is not a task.
std::vector<FileTask> parse_task_file(std::string_view text);
std::string format_task_file(const std::vector<FileTask>& tasks);

/// Null if there is none.
const FileTask* find_file_task(const std::vector<FileTask>& tasks, std::string_view id);

/// Keeps each field that only one side changed. Of two bodies ours wins, and of two statuses the further. Our
/// take yields to a take or a close of theirs.
FileTask merge_file_task(const FileTask& base, const FileTask& ours, const FileTask& theirs);

}  // namespace grite::harness
