#pragma once

#include <vector>

#include "grite/import/format.h"
#include "grite/view/view.h"

namespace grite {

/// The edits that bring the task in `entry` up to `record`; none unless the record is newer than the last
/// one. They hold what differs between the two records, less what would undo a later change or end a live
/// claim.
std::vector<Payload> reimport_edits(const View& view, const Entry& entry, const Record& record,
                                    const Format& format, Timestamp now, Remarks& remarks);

}  // namespace grite
