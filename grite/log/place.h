#pragma once

#include <string_view>

namespace grite {

/// A note that is never set. It reads as one word that stays the same while the store stays where it is, and
/// is another in a copy of the store's files.
constexpr std::string_view kPlaceNote = "place";

}  // namespace grite
