#pragma once

#include <string>
#include <vector>

#include "grite/base/error.h"
#include "grite/commands/output.h"

// What --json prints.

namespace grite {

class View;
struct Reply;

constexpr int kSchemaVersion = 1;

/// On one line. Bytes that are not UTF-8, as a path may have, become U+FFFD.
std::string to_text(const Json& json);

/// Writes `data` with its series as one object. `view` may be null if there are none.
void write_data(const Reply& reply, const View* view, Output& output);

/// The same within the envelope of success, and a line feed.
void write_success(const Reply& reply, const View* view, Output& output);

/// The envelope of success around the `data` that `write_object` writes to `output`.
void write_enveloped(const std::function<void()>& write_object, Output& output);

/// The envelope of a failure. `warnings` go into its details.
Json failure_envelope(const Error& error, const std::vector<std::string>& warnings);

}  // namespace grite
