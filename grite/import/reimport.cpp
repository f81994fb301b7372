#include "grite/import/reimport.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "grite/base/error.h"
#include "grite/event/redaction.h"
#include "grite/event/texts.h"
#include "grite/import/json_passages.h"
#include "grite/import/plain_record.h"
#include "grite/import/task_history.h"

namespace grite {
namespace {

/// What the record's tool last knew of a task, as far as the log tells.
struct Baseline {
  Create create;
  std::optional<Timestamp> closed;
};

Baseline baseline_of(const Task& task, const TaskHistory& history, const Format& format, Timestamp now) {
  if (task.origin && task.origin->format == format.name) {
    try {
      const Record last = format.restore(*task.origin);
      Baseline baseline{create_of(last), last.closed ? std::optional(last.closed->at) : std::nullopt};
      if (last.body.empty()) baseline.create.fields.body = history.body_with(*task.origin);
      // A deferral until a time that has passed since is still in effect here.
      baseline.create.fields.deferred = last.deferred_at(now) || (last.defer_until && task.deferred);
      return baseline;
    } catch (const Error&) {
      // Another program wrote this origin, so the task is treated like one made in grite.
    }
  }
  const auto first = std::ranges::find_if(history.events(), &Event::as<Create>);
  return {first != history.events().end() ? *first->as<Create>() : Create{}};
}

/// A three-way merge of the baseline, a newer record and the task as it is.
class RecordMerge {
 public:
  RecordMerge(const Entry& entry, const Record& record, const TaskHistory& history, const Format& format,
              Timestamp now, Remarks& remarks)
      : entry_(entry),
        record_(record),
        history_(history),
        format_(format),
        now_(now),
        remarks_(remarks),
        old_(baseline_of(entry.task, history, format, now)),
        new_(create_of(record)) {
    new_.fields.deferred = record.deferred_at(now);
  }

  std::vector<Payload> edits() && {
    merge_fields();
    merge_set<Label>("labels", &Create::labels, entry_.task.labels);
    merge_set<Assign>("assignees", &Create::assignees, entry_.task.assignees);
    merge_set<Depend>("blockers", &Create::blocked_by, entry_.task.blocked_by);
    merge_comments();
    if (record_.closed && !entry_.closed()) close_task(*record_.closed);
    if (!record_.closed && entry_.closed() && old_.closed && says("state")) reopen_task();
    return std::move(edits_);
  }

 private:
  bool says(std::string_view what) const { return std::ranges::count(record_.unsaid, what) == 0; }

  /// Whether grite changed `what` after the record's tool did, which is then worth a warning.
  bool overtaken(std::string_view what, std::optional<Timestamp> in_grite, Timestamp in_record) {
    if (in_grite <= in_record) return false;
    remarks_.warn("changed later in grite, so kept as they are",
                  fmt::format("{} of {}", what, record_.origin.id));
    return true;
  }

  /// Whether a redacted event had text in `member`. The record may well hold the same text.
  template <class Change>
  bool was_redacted(std::string_view what, std::string_view member) {
    bool found = false;
    for (const Event& event : history_.events()) {
      if (!event.redacted) continue;
      const bool changes = event.as<Change>() != nullptr;
      each_text(event.payload, [&](std::string_view name, const std::string& text) {
        const bool in_create = event.as<Create>() != nullptr && name == member;
        const bool in_change = changes && (name == member || name == "add");
        found = found || (text == kRedacted && (in_create || in_change));
      });
    }
    if (found)
      remarks_.warn("redacted in grite, so kept as they are",
                    fmt::format("{} of {}", what, record_.origin.id));
    return found;
  }

  template <class Value>
  void merge_field(Fields& update, std::string_view what, std::optional<Value> Fields::*field,
                   const Value& current, const Value& unset = {}) {
    Value wanted = (new_.fields.*field).value_or(unset);
    if (!says(what) || wanted == (old_.create.fields.*field).value_or(unset) || wanted == current) return;
    const auto sets_it = [&](const Update& edit) { return (edit.fields.*field).has_value(); };
    if (overtaken(what, history_.last<Update>(sets_it), record_.origin.updated)) return;
    if (was_redacted<Update>(what, what == "links"              ? "target"
                                   : what == "check's argument" ? "check_arg"
                                                                : what))
      return;
    (update.*field).emplace(std::move(wanted));
  }

  void merge_fields() {
    const Task& task = entry_.task;
    Fields update;
    merge_field(update, "title", &Fields::title, task.title);
    merge_field(update, "body", &Fields::body, task.body);
    merge_field(update, "priority", &Fields::priority, task.priority, limits::kDefaultPriority);
    merge_field(update, "parent", &Fields::parent, task.parent);
    merge_field(update, "deferral", &Fields::deferred, task.deferred);
    merge_field(update, "links", &Fields::links, task.links);
    // A tool that drops the members it does not know has not removed the check.
    if (new_.fields.check) {
      merge_field(update, "check", &Fields::check, task.check);
      merge_field(update, "check's argument", &Fields::check_arg, task.check_arg);
    }
    Origin origin = record_.origin;
    if (format_.plain && task.origin) origin = plain_origin_after(*task.origin, record_);
    const std::string body = says("body") ? record_.body : old_.create.fields.body.value_or("");
    if (!update.body && !body.empty()) {
      SortedJson whole = SortedJson::parse(origin.record);
      whole[std::string(format_.body_member)] = body;
      origin.record = whole.dump();
    }
    update.origin = std::move(origin);
    edits_.emplace_back(Update{std::move(update)});
  }

  template <class Change, class Member>
  void merge_set(std::string_view what, std::vector<Member> Create::*set,
                 const std::vector<Member>& current) {
    if (!says(what)) return;
    const std::set<Member> before((old_.create.*set).begin(), (old_.create.*set).end());
    const std::vector<Member>& after = new_.*set;
    const auto free_to_change = [&](const Member& member) {
      const auto names_it = [&](const Change& edit) {
        return std::ranges::count(edit.add, member) + std::ranges::count(edit.remove, member) > 0;
      };
      return !overtaken(what, history_.last<Change>(names_it), record_.origin.updated);
    };
    Change change;
    for (const Member& member : after) {
      if (before.contains(member) || std::ranges::binary_search(current, member)) continue;
      if (free_to_change(member)) change.add.push_back(member);
    }
    if (!change.add.empty() && was_redacted<Change>(what, what)) change.add.clear();
    for (const Member& member : before) {
      if (std::ranges::binary_search(after, member) || !std::ranges::binary_search(current, member)) continue;
      if (free_to_change(member)) change.remove.push_back(member);
    }
    if (!change.add.empty() || !change.remove.empty()) edits_.emplace_back(std::move(change));
  }

  void merge_comments() {
    std::set<std::string> known(entry_.task.comment_keys.begin(), entry_.task.comment_keys.end());
    std::set<std::pair<std::string, Timestamp>> redacted;
    for (const Event& event : history_.events()) {
      if (event.as<Comment>() == nullptr) continue;
      const RecordComment comment = comment_in(event);
      known.insert(comment_key(comment));
      if (event.redacted) redacted.emplace(comment.author, comment.written);
    }
    const std::vector<std::string> keys = comment_keys(record_);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const auto& [author, written, body] = record_.comments[i];
      if (!known.contains(keys[i]) && !redacted.contains({author, written}))
        edits_.emplace_back(Comment{body, keys[i], author, written});
    }
  }

  void close_task(const RecordClose& close) {
    const auto reopened = history_.last<Reopen>();
    if ((reopened && old_.closed == close.at) || overtaken("state", reopened, close.at)) return;
    if (const Turn* claim = entry_.standing.in(Phase::claimed); claim != nullptr && claim->live(now_)) {
      remarks_.warn("closed in the file but claimed here, so left open",
                    fmt::format("{} (held by {})", record_.origin.id, claim->actor.name));
      return;
    }
    edits_.emplace_back(Close{.reason = close.reason});
  }

  void reopen_task() {
    if (overtaken("state", history_.last<Close>(), record_.origin.updated)) return;
    const Standing& standing = entry_.standing;
    Reopen reopen{.ends = {standing.current()->id}};
    if (standing.provisional && standing.gated) reopen.ends.push_back(standing.gated->id);
    edits_.emplace_back(std::move(reopen));
  }

  const Entry& entry_;
  const Record& record_;
  const TaskHistory& history_;
  const Format& format_;
  Timestamp now_;
  Remarks& remarks_;
  Baseline old_;
  Create new_;
  std::vector<Payload> edits_;
};

bool same_members(const Origin& a, const Origin& b, const Format& format) {
  if (a.record == b.record || a.record == kRedacted) return true;
  const auto members = [&](const Origin& origin) {
    SortedJson object = SortedJson::parse(origin.record, nullptr, false);
    if (object.is_object()) object.erase(std::string(format.body_member));
    return object;
  };
  return members(a) == members(b);
}

}  // namespace

std::vector<Payload> reimport_edits(const View& view, const Entry& entry, const Record& record,
                                    const Format& format, Timestamp now, Remarks& remarks) {
  const Task& task = entry.task;
  const Timestamp known = task.origin ? task.origin->updated : task.created;
  const bool extends = record.origin.updated == known && task.origin && format.extends != nullptr &&
                       format.extends(record.origin, *task.origin);
  // People edit a sheet or a list without dating the change.
  const bool edited = format.plain && task.origin && (record.origin.updated == known || !record.dated);
  if (edited) {
    if (same_members(*task.origin, plain_origin_after(*task.origin, record), format)) return {};
  } else if (record.origin.updated <= known && !extends) {
    if (task.origin && record.origin.updated == known && !same_members(*task.origin, record.origin, format)) {
      remarks.warn("different from the last import but not dated later, so not applied", record.origin.id);
    }
    return {};
  }
  const TaskHistory history(view, entry.subject);
  // An export dates a task by its last event, so this record says nothing that the log does not.
  if (!format.plain && history.changed_at(record.origin.updated)) return {};
  return RecordMerge(entry, record, history, format, now, remarks).edits();
}

}  // namespace grite
