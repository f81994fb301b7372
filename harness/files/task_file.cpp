#include "harness/files/task_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "grite/base/text.h"

namespace grite::harness {

std::vector<FileTask> parse_task_file(std::string_view text) {
  std::vector<FileTask> tasks;
  for (const std::string_view line : split(text, '\n')) {
    try {
      const Json task = Json::parse(line);
      tasks.push_back({.id = task.at("id"),
                       .title = task.at("title"),
                       .status = task.at("status"),
                       .assignee = task.at("assignee"),
                       .body = task.at("body"),
                       .needs = task.at("needs")});
    } catch (const Json::exception& error) {
      throw Error(Exit::failure, fmt::format("a line of {} is no task: {}", kTaskFile, error.what()));
    }
  }
  return tasks;
}

std::string format_task_file(const std::vector<FileTask>& tasks) {
  std::string text;
  for (const FileTask& task : tasks) {
    const Json line = {{"id", task.id},         {"title", task.title},
                       {"status", task.status}, {"assignee", task.assignee},
                       {"body", task.body},     {"needs", task.needs}};
    text.append(line.dump()).append("\n");
  }
  return text;
}

const FileTask* find_file_task(const std::vector<FileTask>& tasks, std::string_view id) {
  const auto found = std::ranges::find(tasks, id, &FileTask::id);
  return found == tasks.end() ? nullptr : &*found;
}

FileTask merge_file_task(const FileTask& base, const FileTask& ours, const FileTask& theirs) {
  FileTask merged = theirs;
  if (ours.body != base.body) merged.body = ours.body;
  if (ours.status != base.status && theirs.status != "closed") merged.status = ours.status;
  const bool gone =
      theirs.assignee != base.assignee || (theirs.status == "closed" && base.status != "closed");
  if (!gone) merged.assignee = ours.assignee;
  return merged;
}

}  // namespace grite::harness
