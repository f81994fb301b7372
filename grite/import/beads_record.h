#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "grite/import/json_passages.h"
#include "grite/import/record.h"

// What one beads issue means. All of these throw Error (bad input) that names the member at fault.

namespace grite {

constexpr std::string_view kBeads = "beads";

/// An element of an issue's `dependencies`.
struct BeadsDependency {
  enum class Effect : std::uint8_t { blocks, parent, link, stray };
  Effect effect = Effect::link;
  Link link;
};

BeadsDependency beads_dependency(const SortedJson& dependency, std::string_view issue_id);

/// The `_type` of a line that is no issue; empty for an issue.
std::string beads_other_type(const SortedJson& object);

Record beads_record(SortedJson issue);

}  // namespace grite
