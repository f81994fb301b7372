#pragma once

#include <string>
#include <string_view>

#include "grite/state/entry.h"

namespace grite {

/// An entry, less its relations, as bytes for this release's view alone.
std::string archive(const Entry& entry);

/// Throws DamagedView.
Entry unarchive(std::string_view bytes);

}  // namespace grite
