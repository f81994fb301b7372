#pragma once

#include <vector>

#include "grite/import/record.h"
#include "grite/import/remarks.h"

namespace grite {

/// Reports as invalid, and removes, each record that holds what looks like a credential.
void drop_records_with_secrets(std::vector<Record>& records, Remarks& remarks);

}  // namespace grite
