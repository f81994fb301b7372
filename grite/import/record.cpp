#include "grite/import/record.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "grite/base/error.h"
#include "grite/event/hash.h"

namespace grite {
namespace {

template <class Member>
std::vector<Member> as_sorted_set(std::vector<Member> members) {
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  return members;
}

void check_size(std::string_view what, std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return;
  throw Error(Exit::bad_input, fmt::format("{} has {} bytes; the limit is {}", what, text.size(), limit));
}

}  // namespace

TaskId imported_task_id(std::string_view format, std::string_view id) {
  if (const auto own = TaskId::parse(id)) return *own;
  return hash_of<TaskId>(fmt::format("{}:{}", format, id));
}

Create create_of(const Record& record) {
  const Origin& origin = record.origin;
  Create create{.fields = {.title = record.title, .priority = record.priority, .origin = origin},
                .labels = as_sorted_set(record.labels),
                .assignees = as_sorted_set(record.assignees),
                .paths = as_sorted_set(record.paths)};
  Fields& fields = create.fields;
  if (!record.body.empty()) fields.body = record.body;
  if (record.parent) fields.parent.emplace(imported_task_id(origin.format, *record.parent));
  if (!record.check.empty()) fields.check = record.check;
  if (!record.check_arg.empty()) fields.check_arg = record.check_arg;
  if (record.deferred) fields.deferred = true;
  if (!record.links.empty()) fields.links = record.links;
  for (const std::string& id : record.blocked_by)
    create.blocked_by.push_back(imported_task_id(origin.format, id));
  create.blocked_by = as_sorted_set(std::move(create.blocked_by));
  if (!TaskId::parse(origin.id)) create.aliases = record.aliases.value_or(std::vector{origin.id});
  return create;
}

std::string comment_key(const RecordComment& comment) {
  using CommentKey = Id<struct CommentKeyTag, 16>;
  const std::string text = fmt::format("{}:{}:{}{}", unix_ms(comment.written), comment.author.size(),
                                       comment.author, comment.body);
  return hash_of<CommentKey>(text).hex();
}

std::vector<std::string> comment_keys(const Record& record) {
  std::vector<std::string> keys;
  std::unordered_map<std::string, int> seen;
  for (const RecordComment& comment : record.comments) {
    const std::string key = comment_key(comment);
    const int repeats = seen[key]++;
    keys.push_back(repeats == 0 ? key : fmt::format("{}-{}", key, repeats));
  }
  return keys;
}

void check_record_limits(const Record& record) {
  check_size("the id", record.origin.id, limits::kName);
  check_size("the status", record.custom_status, limits::kName);
  check_size("the title", record.title, limits::kTitle);
  check_size("the description", record.body, limits::kBody);
  check_size("the author's name", record.author, limits::kName);
  check_size("the check's name", record.check, limits::kName);
  check_size("the check's argument", record.check_arg, limits::kPath);
  for (const std::string& label : record.labels) check_size("a label", label, limits::kName);
  for (const std::string& name : record.assignees) check_size("an assignee's name", name, limits::kName);
  for (const std::string& path : record.paths) check_size("a path", path, limits::kPath);
  for (const Link& link : record.links) {
    check_size("a dependency's type", link.type, limits::kName);
    check_size("a dependency's id", link.target, limits::kPath);
  }
  for (const RecordComment& comment : record.comments) {
    check_size("a comment", comment.body, limits::kBody);
    check_size("the name of a comment's author", comment.author, limits::kName);
  }
  if (record.closed) {
    check_size("the reason for closing", record.closed->reason, limits::kBody);
    check_size("the name of the closer", record.closed->author, limits::kName);
  }
}

}  // namespace grite
