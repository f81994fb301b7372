#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "grite/import/record.h"
#include "grite/import/remarks.h"
#include "grite/view/view.h"

// A source is the repository, sheet or list within which an id such as `#12` means something.

namespace grite {

/// A task that an earlier import brought, as that import had it.
struct KnownRecord {
  std::string id;
  std::string title;
  std::string twin_key;
  bool closed = false;
};

std::vector<KnownRecord> known_records(const View& view, std::string_view format);

/// Puts the source before each id that starts with `#`, and gives twins the ids that they had before. The
/// source is the one that the options name; else one that has most of the records already; else the file's
/// name. Refuses a file that has other tasks under the ids of an earlier file of its name.
void place_in_sources(std::vector<Record>& records, const std::vector<KnownRecord>& known, Remarks& remarks);

}  // namespace grite
