#include "grite/import/beads_writer.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "grite/base/error.h"
#include "grite/event/link_types.h"
#include "grite/import/beads_record.h"
#include "grite/import/task_history.h"

namespace grite {
namespace {

/// An issue, and what the reader makes of it.
struct StoredIssue {
  SortedJson json;
  Record record;
};

bool came_from_beads(const Task& task) {
  return task.origin && task.origin->format == kBeads;
}

std::string beads_id_of(const Task& task) {
  return came_from_beads(task) ? task.origin->id : task.id.hex();
}

/// The issue that the task was imported from, or else a blank one.
StoredIssue stored_issue(const Task& task, const TaskHistory& history) {
  if (came_from_beads(task)) {
    try {
      SortedJson json = parse_json_record(task.origin->record);
      if (const auto body = history.body_with(*task.origin); body && !body->empty())
        json["description"] = *body;
      return {json, beads_record(json)};
    } catch (const Error&) {
      // Another program wrote this origin, so the task is written like one made in grite.
    }
  }
  const std::string created = format_rfc3339(task.created);
  return {{{"id", beads_id_of(task)},
           {"status", "open"},
           {"priority", limits::kDefaultPriority},
           {"issue_type", "task"},
           {"created_at", created},
           {"created_by", task.author.name},
           {"updated_at", created}},
          {.origin = {.format = std::string(kBeads), .id = beads_id_of(task), .updated = task.created}}};
}

/// Rewrites those members of a stored issue that no longer agree with the task, and no others.
class IssuePatch {
 public:
  IssuePatch(const View& view, const Entry& entry)
      : view_(view),
        entry_(entry),
        task_(entry.task),
        history_(view, entry.subject),
        stored_(stored_issue(task_, history_)),
        was_(create_of(stored_.record)),
        issue_(stored_.json) {}

  SortedJson apply() && {
    patch_fields();
    patch_status();
    patch_dependencies();
    patch_comments();
    if (issue_ != stored_.json) {
      const Timestamp stored = stored_.record.origin.updated;
      const Timestamp changed = history_.last_change().value_or(stored);
      // Whoever has the stored issue must take this one for newer, even if a clock was behind.
      issue_["updated_at"] = format_rfc3339(task_.origin ? std::max(changed, stored + Duration{1}) : changed);
    }
    return std::move(issue_);
  }

 private:
  /// beads leaves out what is empty.
  template <class Value>
  static void put(SortedJson& object, const char* key, const Value& value) {
    if (value.empty()) {
      object.erase(key);
    } else {
      object[key] = value;
    }
  }

  /// For what beads has no member of its own.
  SortedJson& grite_member() {
    SortedJson& member = issue_["grite"];
    if (!member.is_object()) member = SortedJson::object();
    return member;
  }

  void patch_fields() {
    const Record& record = stored_.record;
    if (task_.title != record.title) issue_["title"] = task_.title;
    if (task_.body != record.body) put(issue_, "description", task_.body);
    if (task_.priority != record.priority) issue_["priority"] = task_.priority;
    if (task_.labels != was_.labels) put(issue_, "labels", task_.labels);
    if (task_.check != record.check) put(grite_member(), "check", task_.check);
    if (task_.check_arg != record.check_arg) put(grite_member(), "check_arg", task_.check_arg);
    if (task_.paths != was_.paths) put(grite_member(), "paths", task_.paths);
    if (task_.assignees != was_.assignees) {
      std::vector<std::string> others = task_.assignees;
      put(issue_, "assignee", others.empty() ? "" : others.front());
      if (!others.empty()) others.erase(others.begin());
      if (!others.empty() || was_.assignees.size() > 1) put(grite_member(), "other_assignees", others);
    }
  }

  void patch_status() {
    const Record& record = stored_.record;
    if (const Turn* close = entry_.standing.in(Phase::closed)) {
      if (record.closed && history_.last<Close>() <= record.origin.updated) return;
      issue_["status"] = "closed";
      issue_["closed_at"] = format_rfc3339(close->since);
      put(issue_, "close_reason", std::get<Close>(close->terms).reason);
      return;
    }
    if (record.closed) {
      for (const char* key : {"closed_at", "close_reason", "deleted_at", "deleted_by", "delete_reason"}) {
        issue_.erase(key);
      }
    } else {
      const auto decided =
          history_.last<Update>([](const Update& edit) { return edit.fields.deferred.has_value(); });
      if (!decided || task_.deferred == record.deferred_at(*decided)) return;
    }
    issue_["status"] = task_.deferred ? "deferred" : "open";
    if (task_.deferred) return;
    issue_.erase("defer_until");
    // It is pinned, ephemeral or of a bookkeeping type, and stays so for beads.
    if (task_.origin && beads_record(issue_).deferred) grite_member()["deferred"] = false;
  }

  std::string name_of_task(const TaskId& id) const {
    const std::optional<Entry> other = view_.entry(subject_of(id));
    return other && other->is_task ? beads_id_of(other->task) : id.hex();
  }

  /// Whether a stored dependency still holds.
  bool holds(const SortedJson& dependency) const {
    const auto [effect, link] = beads_dependency(dependency, stored_.record.origin.id);
    const TaskId target = imported_task_id(kBeads, link.target);
    if (effect == BeadsDependency::Effect::stray) return true;
    if (effect == BeadsDependency::Effect::blocks)
      return std::ranges::binary_search(task_.blocked_by, target);
    if (effect == BeadsDependency::Effect::parent && link.target == stored_.record.parent) {
      return task_.parent == target;
    }
    return std::ranges::find(task_.links, link) != task_.links.end();
  }

  SortedJson new_dependency(const std::string& target, const std::string& type) const {
    return {{"issue_id", stored_.record.origin.id},
            {"depends_on_id", target},
            {"type", type},
            {"created_at", format_rfc3339(task_.updated)}};
  }

  void patch_dependencies() {
    const Record& record = stored_.record;
    const bool same_parent = task_.parent == was_.fields.parent.value_or(std::nullopt);
    if (same_parent && task_.blocked_by == was_.blocked_by && task_.links == record.links) return;
    SortedJson dependencies = SortedJson::array();
    if (!same_parent) {
      const std::string parent = task_.parent ? name_of_task(*task_.parent) : "";
      if (issue_.contains("parent")) put(issue_, "parent", parent);
      if (task_.parent) dependencies.push_back(new_dependency(parent, "parent-child"));
    }
    for (const SortedJson& dependency : issue_["dependencies"]) {
      if (holds(dependency)) dependencies.push_back(dependency);
    }
    for (const TaskId& blocker : task_.blocked_by) {
      if (std::ranges::binary_search(was_.blocked_by, blocker)) continue;
      dependencies.push_back(new_dependency(name_of_task(blocker), "blocks"));
    }
    for (const Link& link : task_.links) {
      const bool is_relation =
          link.type != kUrlLink && link.type != kAttachmentLink && link.type != kBlockingLink;
      if (is_relation && std::ranges::count(record.links, link) == 0)
        dependencies.push_back(new_dependency(link.target, link.type));
    }
    put(issue_, "dependencies", dependencies);
    if (issue_.contains("dependency_count")) issue_["dependency_count"] = task_.blocked_by.size();
  }

  void patch_comments() {
    const std::vector<std::string> stored_keys = comment_keys(stored_.record);
    std::set<std::string> keys(stored_keys.begin(), stored_keys.end());
    for (const Event& event : history_.events()) {
      const auto* payload = event.as<Comment>();
      if (payload == nullptr) continue;
      const RecordComment comment = comment_in(event);
      if (!keys.insert(payload->key.empty() ? comment_key(comment) : payload->key).second) continue;
      SortedJson& comments = issue_["comments"];
      comments.push_back({{"issue_id", stored_.record.origin.id},
                          {"author", comment.author},
                          {"text", comment.body},
                          {"created_at", format_rfc3339(comment.written)}});
      const std::size_t count = comments.size();
      if (issue_.contains("comment_count")) issue_["comment_count"] = count;
    }
  }

  const View& view_;
  const Entry& entry_;
  const Task& task_;
  TaskHistory history_;
  StoredIssue stored_;
  Create was_;
  SortedJson issue_;
};

/// With the members that people look for at the start.
std::string issue_line(SortedJson issue) {
  static constexpr std::array kLeading{"_type",  "id",       "title",     "description",
                                       "status", "priority", "issue_type"};
  std::string line;
  const auto append = [&](const std::string& key, const SortedJson& value) {
    line += line.empty() ? '{' : ',';
    line += SortedJson(key).dump() + ':' + value.dump();
  };
  for (const char* key : kLeading) {
    if (issue.contains(key)) append(key, issue[key]);
    issue.erase(key);
  }
  for (const auto& [key, value] : issue.get_ref<const SortedJson::object_t&>()) append(key, value);
  return line + "}\n";
}

}  // namespace

void write_beads(const View& view, const std::function<void(std::string_view)>& write) {
  // By id, as beads does, so that two exports differ only where their tasks do.
  std::vector<std::pair<std::string, Subject>> tasks;
  view.each_task({.which = TaskFilter::Which::all}, [&](const Entry& entry) {
    tasks.emplace_back(beads_id_of(entry.task), entry.subject);
    return true;
  });
  std::ranges::sort(tasks);
  for (const auto& [id, subject] : tasks) {
    if (const std::optional<Entry> entry = view.entry(subject))
      write(issue_line(IssuePatch(view, *entry).apply()));
  }
}

}  // namespace grite
