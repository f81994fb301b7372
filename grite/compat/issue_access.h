#pragma once

#include <vector>

#include "grite/commands/context.h"

// What the `issue` and `lock` commands share in reading and changing tasks.

namespace grite {

inline constexpr Parameter kIssueId = {"id", Type::task, "ID", "The issue", Occurs::once};
inline constexpr Parameter kIssueLock = {"--lock", Type::flag, "", "Refuse if another actor holds the issue"};
inline constexpr Parameter kIssueState = {"--state", Type::word, "STATE",
                                          "Only `open` or `closed` ones (default: all)"};
inline constexpr Parameter kIssueLabel = {"--label", Type::word, "LABEL", "Only those with this label",
                                          Occurs::any};

/// A subject without events has an empty one.
Entry current_entry(Context& context, const Subject& subject);

/// The tasks that --state and --label select, oldest first.
std::vector<Entry> issues_selected(Context& context);

/// The task of ID. If another actor holds it, that is a warning, or with --lock a refusal.
TaskId issue_to_change(Context& context);

/// Adds the link, or removes it. Calls in one clone exclude each other, so none loses another's link.
Outcome set_link(Context& context, const TaskId& task, const Link& link, bool present);

/// `issue_id`, `event_id` (null if nothing changed) and `wal_head`.
Json encode_change(Context& context, const Subject& task, const Outcome& outcome);

}  // namespace grite
