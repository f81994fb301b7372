#pragma once

#include "grite/commands/encoder.h"
#include "grite/commands/output.h"
#include "grite/view/view.h"

// docs/export.md describes each.

namespace grite {

/// A checklist. With `since`, only of the tasks that have an event at or after that time.
void write_markdown(const View& view, const Encoder& encoder, std::optional<Timestamp> since, Output& output);

void write_database(const View& view, const Encoder& encoder, Output& output);

/// `meta`, `issues` and `events`, as the Rust grite exports them.
void write_rust_export(const View& view, Timestamp now, std::optional<Timestamp> since, Output& output);

}  // namespace grite
