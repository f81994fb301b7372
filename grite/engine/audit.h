#pragma once

#include <string>
#include <vector>

#include "grite/engine/ledger.h"

namespace grite {

/// As Engine::audit.
std::vector<std::string> audit_view(Ledger& ledger);

}  // namespace grite
