#include "grite/import/beads_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/import/json_members.h"
#include "grite/import/spelling.h"

namespace grite {
namespace {

using Effect = BeadsDependency::Effect;

constexpr std::string_view kBookkeepingTypes =
    "merge-request gate molecule message agent role rig convoy event";
constexpr std::string_view kBlockingTypes = "blocks conditional-blocks waits-for";
constexpr std::string_view kParentTypes = "parent-child parent";
constexpr std::string_view kOpenStatuses = "open in-progress hooked blocked deferred pinned";
constexpr std::string_view kDeletedStatuses = "tombstone deleted";

int read_priority(const Members& issue) {
  const SortedJson* value = issue.find("priority");
  if (value == nullptr) return limits::kDefaultPriority;
  const std::string spelled = value->is_string() ? issue.word("priority") : "";
  for (int priority = 0; priority <= limits::kLowestPriority; ++priority) {
    const std::string digit = std::to_string(priority);
    if (*value == priority || spelled == digit || spelled == "p" + digit) return priority;
  }
  issue.refuse("priority", "a number from 0 to 4");
}

void read_times(const Members& issue, Record& record) {
  const auto updated = issue.time("updated_at");
  const auto ended = std::max(issue.time("closed_at"), issue.time("deleted_at"));
  record.created = issue.time("created_at").value_or(updated.value_or(ended.value_or(Timestamp{})));
  // Deleting an issue does not always touch `updated_at`.
  record.origin.updated = std::max(updated.value_or(record.created), ended.value_or(Timestamp{}));
  record.defer_until = issue.time("defer_until");
}

void read_status(const Members& issue, Record& record) {
  if (issue.find("status") == nullptr && issue.find("state") != nullptr) {
    throw Error(Exit::bad_input, "not a beads issue: it has `state` and no `status`");
  }
  const std::string status = issue.word("status", "open");
  const Timestamp closed = issue.time("closed_at").value_or(record.origin.updated);
  if (status == "closed") {
    record.closed = {std::string(kBeads), closed, issue.text("close_reason")};
  } else if (is_listed(status, kDeletedStatuses)) {
    record.closed = {issue.name("deleted_by", kBeads), issue.time("deleted_at").value_or(closed), status};
  } else {
    if (!is_listed(status, kOpenStatuses)) record.custom_status = issue.name("status");
    record.deferred = status != "open" || issue.flag("ephemeral").value_or(false) ||
                      issue.flag("pinned").value_or(false) ||
                      is_listed(issue.word("issue_type"), kBookkeepingTypes);
  }
}

void read_dependencies(const Members& issue, Record& record) {
  for (const SortedJson& element : issue.list("dependencies")) {
    auto [effect, link] = beads_dependency(element, record.origin.id);
    if (effect == Effect::stray) {
      ++record.stray_dependencies;
    } else if (effect == Effect::blocks) {
      record.blocked_by.push_back(std::move(link.target));
    } else if (effect == Effect::parent && record.parent.value_or(link.target) == link.target) {
      record.parent = std::move(link.target);
    } else {
      record.links.push_back(std::move(link));
    }
  }
  const std::string parent = issue.name("parent");
  if (!record.parent && !parent.empty() && parent != record.origin.id) record.parent = parent;
}

void read_comments(const Members& issue, Record& record) {
  for (const SortedJson& element : issue.list("comments")) {
    const Members comment(element, "a comment");
    std::string body = comment.text("text");
    if (body.empty()) continue;
    record.comments.push_back({comment.name("author", kBeads),
                               comment.time("created_at").value_or(record.created), std::move(body)});
  }
}

/// What `write_beads` adds for the parts of a task that beads has no member for.
void read_grite_member(const Members& issue, Record& record) {
  const SortedJson* member = issue.find("grite");
  if (member == nullptr || !member->is_object()) return;
  const Members own(*member, "`grite`");
  record.check = own.name("check");
  record.check_arg = own.text("check_arg");
  record.paths = own.names("paths");
  for (std::string& name : own.names("other_assignees")) record.assignees.push_back(std::move(name));
  if (issue.word("status") == "open") record.deferred = own.flag("deferred").value_or(record.deferred);
}

}  // namespace

BeadsDependency beads_dependency(const SortedJson& dependency, std::string_view issue_id) {
  const Members members(dependency, "a dependency");
  // `bd show --json` lists the issues themselves, with `id` and `dependency_type`.
  Link link{
      .type = members.word("type", members.word("dependency_type", "blocks")),
      .target = members.name("depends_on_id", members.find("issue_id") != nullptr ? "" : members.name("id"))};
  if (link.target.empty()) throw Error(Exit::bad_input, "a dependency has no `depends_on_id`");
  if (link.target == issue_id || members.name("issue_id", issue_id) != issue_id) return {Effect::stray, link};
  if (is_listed(link.type, kBlockingTypes)) return {Effect::blocks, link};
  return {is_listed(link.type, kParentTypes) ? Effect::parent : Effect::link, link};
}

std::string beads_other_type(const SortedJson& object) {
  const std::string type = Members(object, "the record").word("_type", "issue");
  return type == "issue" ? "" : type;
}

Record beads_record(SortedJson issue) {
  const Members members(issue, "the record");
  Record record{.origin = {.format = std::string(kBeads), .id = members.name("id")},
                .title = members.text("title"),
                .body = members.text("description"),
                .priority = read_priority(members),
                .author = members.name("created_by", kBeads),
                .labels = members.names("labels")};
  if (record.origin.id.empty()) throw Error(Exit::bad_input, "the record has no `id`");
  if (std::string assignee = members.name("assignee"); !assignee.empty())
    record.assignees = {std::move(assignee)};
  read_times(members, record);
  read_status(members, record);
  read_dependencies(members, record);
  read_comments(members, record);
  read_grite_member(members, record);
  if (trim(record.title).empty()) {
    if (!is_listed(members.word("status"), kDeletedStatuses))
      throw Error(Exit::bad_input, "the record has no `title`");
    record.title = record.origin.id;
  }
  check_record_limits(record);
  if (!record.body.empty()) issue.erase("description");
  record.origin.record = issue.dump();
  return record;
}

}  // namespace grite
