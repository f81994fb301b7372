#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/event/limits.h"
#include "grite/event/payload.h"

namespace grite {

struct RecordComment {
  std::string author;
  Timestamp written;
  std::string body;
};

struct RecordClose {
  std::string author;
  Timestamp at;
  std::string reason;
};

/// One task as another tool wrote it, whatever the format. Other tasks are named by that tool's ids.
struct Record {
  /// Where it starts in the file, counting from 1.
  std::int64_t line = 0;
  /// `origin.record` leaves out a body that is not empty, since the event beside it has the body.
  Origin origin;
  std::string title;
  std::string body;
  int priority = limits::kDefaultPriority;
  std::string author;
  Timestamp created;
  std::optional<RecordClose> closed;
  /// Open, but not to be handed out.
  bool deferred = false;
  std::optional<Timestamp> defer_until;
  /// The status, if it is none of the tool's own. It may be a slip of the pen.
  std::string custom_status;
  std::optional<std::string> parent;
  std::vector<std::string> blocked_by;
  std::vector<Link> links;
  std::vector<std::string> labels;
  std::vector<std::string> assignees;
  std::vector<RecordComment> comments;
  std::string check;
  std::string check_arg;
  std::vector<std::string> paths;
  /// Dependencies that are kept in `origin` but mean nothing: on the record itself, or between two others.
  std::int64_t stray_dependencies = 0;
  /// What names the task, if that is not just `origin.id`.
  std::optional<std::vector<std::string>> aliases;
  /// Deferred only because someone is at work on it.
  bool under_way = false;
  /// Whether the file says when the record was last changed.
  bool dated = true;
  /// The parts that the file has no place for, so that importing it again leaves them alone: `body`,
  /// `priority`, `parent`, `deferral`, `links`, `labels`, `assignees`, `blockers`, `state`.
  std::vector<std::string_view> unsaid;

  bool deferred_at(Timestamp now) const { return deferred || (!closed && defer_until && now < *defer_until); }
};

/// The task that `id` stands for in `format`, in every clone. A task's own id stands for that task.
TaskId imported_task_id(std::string_view format, std::string_view id);

/// What the record says, as the event that makes its task. The sets are sorted.
Create create_of(const Record& record);

/// The same for equal comments, wherever they were read.
std::string comment_key(const RecordComment& comment);

/// The key of each of the record's comments. One that repeats an earlier one has a key of its own.
std::vector<std::string> comment_keys(const Record& record);

/// Throws Error (bad input) that names the first part of `record` which is past a limit.
void check_record_limits(const Record& record);

}  // namespace grite
