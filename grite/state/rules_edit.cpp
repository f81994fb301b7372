#include <fmt/format.h>

#include <algorithm>

#include "grite/base/error.h"
#include "grite/base/overloaded.h"
#include "grite/base/text.h"
#include "grite/state/cycles.h"
#include "grite/state/fold_task.h"
#include "grite/state/overlay.h"
#include "grite/state/rules.h"

namespace grite {
namespace {

void check_filled(std::string_view what, std::string_view text, std::size_t limit) {
  if (trim(text).empty())
    throw Error(Exit::bad_input, fmt::format("the {} is empty", what), "give it some text");
  check_text(what, text, limit);
}

void check_names(std::string_view what, const std::vector<std::string>& names,
                 std::size_t limit = limits::kName) {
  for (const std::string& name : names) check_filled(what, name, limit);
}

void check_tasks(const State& state, const std::vector<TaskId>& tasks) {
  for (const TaskId& task : tasks) task_entry(state, subject_of(task));
}

void check_fields(const State& state, const Fields& fields) {
  if (fields.title) check_filled("title", *fields.title, limits::kTitle);
  if (fields.body) check_text("body", *fields.body, limits::kBody);
  if (fields.check) check_text("check's name", *fields.check, limits::kName);
  if (fields.check_arg) check_text("check's argument", *fields.check_arg, limits::kPath);
  if (fields.parent && *fields.parent) check_tasks(state, {**fields.parent});
  if (fields.priority && (*fields.priority < 0 || *fields.priority > limits::kLowestPriority)) {
    throw Error(Exit::bad_input, fmt::format("there is no priority {}", *fields.priority),
                "use 0 (most urgent) to 4");
  }
}

void check_no_cycle(const State& state, Entry entry, const Draft& change) {
  Hindsight none;
  TaskSets sets(entry.task);
  apply_to_task(entry, sets, Event{change}, none);
  sets.settle();
  const TaskId task = entry.task.id;
  Overlay changed(state);
  changed.put(std::move(entry));
  for (const std::vector<TaskId>& cycle : find_cycles(changed, {task}, true)) {
    if (cycle.front() != task) continue;
    constexpr std::size_t kShown = 12;
    std::string path;
    for (std::size_t i = 0; i < std::min(cycle.size(), kShown); ++i) path += cycle[i].brief() + " -> ";
    throw Error(Exit::bad_input,
                fmt::format("that would make a cycle, in which each task waits for the next: {}{}{}", path,
                            cycle.size() > kShown ? "... -> " : "", task.brief()),
                "a task waits for its blockers, its children and its parent's blockers; remove one with "
                "`grite task dep remove`");
  }
}

/// Each of these checks an edit, strips what would change nothing, and returns whether anything is left.
bool prepare(const State& state, const Task& task, Update& update) {
  Fields& fields = update.fields;
  check_fields(state, fields);
  const auto drop_if_same = [](auto& field, const auto& now) {
    if (field && *field == now) field.reset();
  };
  drop_if_same(fields.title, task.title);
  drop_if_same(fields.body, task.body);
  drop_if_same(fields.priority, task.priority);
  drop_if_same(fields.parent, task.parent);
  drop_if_same(fields.check, task.check);
  drop_if_same(fields.check_arg, task.check_arg);
  drop_if_same(fields.deferred, task.deferred);
  return fields != Fields{};
}

template <class Tag, class Member>
bool prepare_set(const std::vector<Member>& set, SetChange<Tag, Member>& change) {
  std::erase_if(change.add, [&](const Member& member) { return std::ranges::binary_search(set, member); });
  std::erase_if(change.remove,
                [&](const Member& member) { return !std::ranges::binary_search(set, member); });
  return !change.add.empty() || !change.remove.empty();
}

bool prepare(const State& state, const Task& task, Payload& edit) {
  return std::visit(Overloaded{[&](Update& update) { return prepare(state, task, update); },
                               [&](Comment& comment) {
                                 check_filled("comment", comment.body, limits::kBody);
                                 return true;
                               },
                               [&](Label& label) {
                                 check_names("label", label.add);
                                 return prepare_set(task.labels, label);
                               },
                               [&](Assign& assign) {
                                 check_names("assignee", assign.add);
                                 return prepare_set(task.assignees, assign);
                               },
                               [&](Depend& depend) {
                                 check_tasks(state, depend.add);
                                 return prepare_set(task.blocked_by, depend);
                               },
                               [](auto& /*other*/) -> bool { throw std::logic_error("not an edit"); }},
                    edit);
}

bool adds_waiting(const Payload& edit) {
  const auto* update = std::get_if<Update>(&edit);
  const auto* depend = std::get_if<Depend>(&edit);
  return (update != nullptr && update->fields.parent && *update->fields.parent) ||
         (depend != nullptr && !depend->add.empty());
}

bool is_fact(const Payload& payload) {
  // A refused edit of a file changes nobody's standing, so the guard that judged it only has it logged.
  if (const auto* collision = std::get_if<Collision>(&payload)) return collision->action == Action::edit;
  return std::holds_alternative<Verification>(payload) || std::holds_alternative<Wait>(payload) ||
         std::holds_alternative<Attempt>(payload) || std::holds_alternative<Redact>(payload);
}

}  // namespace

Decision rule(const State& state, const CreateRequest& request, const Circumstances& /*circumstances*/) {
  const Create& create = request.create;
  check_filled("title", create.fields.title.value_or(""), limits::kTitle);
  check_fields(state, create.fields);
  check_names("label", create.labels);
  check_names("assignee", create.assignees);
  check_names("alias", create.aliases);
  check_names("path", create.paths, limits::kPath);
  check_path_count(create.paths.size());
  check_tasks(state, create.blocked_by);
  Decision decision = accept(subject_of(request.task), create);
  if (state.entry(decision.subjects.front()))
    throw Error(Exit::bad_input, fmt::format("task {} exists", request.task.hex()));
  // Only its parent waits for a new task, and it inherits nothing that the parent did not wait for.
  if (create.fields.parent && *create.fields.parent && !create.blocked_by.empty()) {
    check_no_cycle(state, {.subject = decision.subjects.front()}, decision.drafts.front());
  }
  return decision;
}

Decision rule(const State& state, const EditRequest& request, const Circumstances& /*circumstances*/) {
  Entry entry = task_entry(state, subject_of(request.task));
  Decision decision = accept(entry.subject, request.edit);
  Draft& draft = decision.drafts.front();
  if (!prepare(state, entry.task, draft.payload)) {
    decision.drafts.clear();
  } else if (adds_waiting(draft.payload)) {
    check_no_cycle(state, std::move(entry), draft);
  }
  return decision;
}

Decision rule(const State& /*state*/, const RecordRequest& request, const Circumstances& /*circumstances*/) {
  if (!is_fact(request.fact)) throw std::logic_error("not a fact");
  return accept(request.subject, request.fact);
}

}  // namespace grite
