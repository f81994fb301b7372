#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "grite/commands/context.h"
#include "grite/commands/store_repair.h"

namespace grite {

enum class Health : std::uint8_t {
  ok,
  /// Worth knowing, but the clone is sound.
  notice,
  fault,
};

/// What `doctor` found in one part of the clone.
struct Diagnosis {
  std::string_view part;
  Health health = Health::ok;
  std::string summary;
  std::vector<std::string> findings;
  std::string hint;
};

/// Examines every part, and repairs none.
std::vector<Diagnosis> diagnose(Context& context);

/// Repairs what can be repaired without destroying anything.
RepairReport repair(Context& context);

}  // namespace grite
