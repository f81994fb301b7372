#pragma once

#include <functional>
#include <optional>

#include "grite/base/world.h"
#include "grite/log/store.h"
#include "grite/view/view.h"

namespace grite {

/// Brings the view in `database` up to `head`: checks each signature, on all cores, and sets aside what
/// fails. Memory stays bounded however long the log is. If it is interrupted, running it again is safe.
/// `on_event` sees each valid event. Returns how many were new. The caller holds the store lock.
std::int64_t ingest(Store& store, Database& database, const CommitId& head, Timestamp now,
                    const EventVisitor& on_event = {});

}  // namespace grite
