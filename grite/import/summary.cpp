#include "grite/import/summary.h"

#include <algorithm>

#include "grite/event/hash.h"

namespace grite {

Import import_summary(std::span<const Event> imported, const ImportReport& report, std::string file) {
  std::vector<EventId> ids;
  ids.reserve(imported.size());
  for (const Event& event : imported) ids.push_back(event.id);
  std::ranges::sort(ids);
  std::string joined;
  for (const EventId& id : ids) joined.append(id.bytes.begin(), id.bytes.end());
  return {.format = report.format,
          .file = std::move(file),
          .created = report.created,
          .updated = report.updated,
          .digest = hash_of<Digest>(joined).hex()};
}

}  // namespace grite
