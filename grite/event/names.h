#pragma once

#include <array>
#include <string_view>

#include "grite/event/event.h"

// The names in the log, in the order of each type's values.

namespace grite {

constexpr std::array<std::string_view, std::variant_size_v<Payload> - 1> kKindNames = {
    "create", "update", "comment", "label",     "assign", "depend",       "claim", "renew",   "release",
    "submit", "close",  "reopen",  "collision", "import", "verification", "wait",  "attempt", "redact"};
static_assert(!kKindNames.back().empty(), "each kind needs a name");

template <class Enum>
inline constexpr std::nullptr_t kNames = nullptr;
template <>
inline constexpr auto kNames<Via> = std::to_array<std::string_view>({"lane", "gate", "import"});
template <>
inline constexpr auto kNames<ReleaseCause> = std::to_array<std::string_view>({"holder", "forced", "exited",
                                                                              "untold"});
template <>
inline constexpr auto kNames<Action> = std::to_array<std::string_view>({"claim", "renew", "release", "submit",
                                                                        "close", "reopen", "edit"});
template <>
inline constexpr auto kNames<Reason> = std::to_array<std::string_view>({"held", "fenced", "not_held",
                                                                        "closed", "submitted", "blocked",
                                                                        "open", "overtaken", "unchecked"});
template <>
inline constexpr auto kNames<AttemptResult> = std::to_array<std::string_view>({"failed", "fixed", "faster",
                                                                               "slower"});

}  // namespace grite
