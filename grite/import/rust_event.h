#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string_view>

#include "grite/base/id.h"
#include "grite/base/time.h"
#include "grite/import/json_passages.h"

namespace grite {

/// The values are the tags that the Rust grite hashes.
enum class RustKind : std::uint8_t {
  issue_created = 1,
  issue_updated,
  comment_added,
  label_added,
  label_removed,
  state_changed,
  link_added,
  assignee_added,
  assignee_removed,
  attachment_added,
  dependency_added,
  dependency_removed,
  context_updated,
  project_context_updated,
};

/// An event of the Rust grite, the same whether it was read from the log or from an export.
struct RustEvent {
  EventId id;
  TaskId issue;
  ActorId actor;
  Timestamp ts;
  RustKind kind = RustKind::issue_created;
  /// Every member of its kind, named and written as in an export. Empty for an event about context.
  SortedJson members;
  /// Where it was read, counting from 1: a line of the export, or a commit of the log.
  std::int64_t place = 0;

  bool is_context() const { return kind >= RustKind::context_updated; }
};

/// One element of a chunk's array. Throws Error (bad input) if it is no event, or its id is not its hash.
RustEvent rust_event_in_chunk(const SortedJson& item);

/// The same for one element of an export's `events`. An event about context is not hashed, since an export
/// leaves a part of it out.
RustEvent rust_event_in_export(const SortedJson& item);

}  // namespace grite
