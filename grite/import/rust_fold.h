#pragma once

#include <functional>
#include <string>
#include <vector>

#include "grite/import/record.h"
#include "grite/import/remarks.h"
#include "grite/import/rust_event.h"

namespace grite {

/// Hears of an issue that is past a limit: the place of its first event, and the cause. It may throw.
using RustIssueFault = std::function<void(std::int64_t place, std::string cause)>;

/// The issues that the Rust grite makes of `events`, by id. Order and repeats among the events do not matter.
std::vector<Record> fold_rust_events(std::vector<RustEvent> events, Remarks& remarks,
                                     const RustIssueFault& fault);

/// As `Format::restore`. It has no comments either.
Record restore_rust_issue(const Origin& origin);

/// As `Format::extends`: an actor who was offline adds events that are older than the issue's last.
bool has_more_rust_events(const Origin& origin, const Origin& known);

}  // namespace grite
