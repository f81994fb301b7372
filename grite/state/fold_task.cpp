#include "grite/state/fold_task.h"

#include <algorithm>

namespace grite {
namespace {

void set_fields(Task& task, const Fields& fields) {
  const auto take = [](auto& field, const auto& value) {
    if (value) field = *value;
  };
  take(task.title, fields.title);
  take(task.body, fields.body);
  take(task.priority, fields.priority);
  take(task.parent, fields.parent);
  take(task.check, fields.check);
  take(task.check_arg, fields.check_arg);
  take(task.deferred, fields.deferred);
  take(task.links, fields.links);
  take(task.origin, fields.origin);
}

class TaskFolder {
 public:
  TaskFolder(Entry& entry, TaskSets& sets, const Event& event, Hindsight& hindsight)
      : entry_(entry), task_(entry.task), sets_(sets), event_(event), hindsight_(hindsight) {}

  void operator()(const Create& create) {
    const auto id = TaskId::parse(event_.subject);
    if (!id) return;
    if (!entry_.is_task) {
      entry_.is_task = true;
      task_.id = *id;
      task_.author = event_.actor;
      task_.created = task_.updated = event_.ts;
      task_.paths = create.paths;
      task_.files = create.files;
      set_fields(task_, create.fields);
    } else if (create.fields.origin && task_.origin &&
               create.fields.origin->updated > task_.origin->updated) {
      // Two clones imported different versions of one record.
      set_fields(
          task_,
          {.body = "", .parent = std::optional<TaskId>(), .deferred = false, .links = std::vector<Link>()});
      set_fields(task_, create.fields);
    }
    for (const std::string& alias : create.aliases) sets_.aliases.add(alias);
    change(sets_.labels, Label{.add = create.labels});
    change(sets_.assignees, Assign{.add = create.assignees});
    change(sets_.blocked_by, Depend{.add = create.blocked_by});
    if (task_.origin) task_.updated = std::max(task_.updated, task_.origin->updated);
  }

  void operator()(const Update& update) {
    set_fields(task_, update.fields);
    touch();
  }

  void operator()(const Comment& comment) {
    if (!sets_.comment_keys.contains(comment.key)) ++task_.comment_count;
    if (!comment.key.empty()) sets_.comment_keys.add(comment.key);
    touch();
  }

  void operator()(const Label& label) { change(sets_.labels, label); }
  void operator()(const Assign& assign) { change(sets_.assignees, assign); }
  void operator()(const Depend& depend) { change(sets_.blocked_by, depend); }
  void operator()(const Submit& /*submit*/) { touch(); }
  void operator()(const Close& /*close*/) { touch(); }
  void operator()(const Reopen& /*reopen*/) { touch(); }
  void operator()(const Claim& /*claim*/) {}
  void operator()(const Renew& /*renew*/) {}
  void operator()(const Release& /*release*/) {}
  void operator()(const Collision& /*collision*/) {}
  void operator()(const Import& /*batch*/) {}
  void operator()(const Verification& /*run*/) {}
  void operator()(const Wait& /*wait*/) {}
  void operator()(const Attempt& /*attempt*/) {}
  void operator()(const Redact& /*redact*/) {}
  void operator()(const Unknown& /*unknown*/) {}

 private:
  void touch() { task_.updated = std::max(task_.updated, event_.ts); }

  static std::string text_of(const std::string& member) { return member; }
  static std::string text_of(const TaskId& member) { return member.hex(); }

  template <class Tag, class Member>
  void change(SetEdits<Member>& set, const SetChange<Tag, Member>& edit) {
    const std::size_t which = Payload(std::in_place_type<SetChange<Tag, Member>>).index();
    for (const Member& member : edit.remove) {
      std::vector<EventId>& adds = hindsight_.adds[{which, text_of(member)}];
      std::erase_if(adds, [&](const EventId& add) { return hindsight_.reaches(event_.id, add); });
      if (adds.empty()) set.remove(member);
    }
    for (const Member& member : edit.add) {
      if (hindsight_.history != nullptr) hindsight_.adds[{which, text_of(member)}].push_back(event_.id);
      set.add(member);
    }
    touch();
  }

  Entry& entry_;
  Task& task_;
  TaskSets& sets_;
  const Event& event_;
  Hindsight& hindsight_;
};

}  // namespace

void apply_to_task(Entry& entry, TaskSets& sets, const Event& event, Hindsight& hindsight) {
  std::visit(TaskFolder(entry, sets, event, hindsight), event.payload);
}

}  // namespace grite
