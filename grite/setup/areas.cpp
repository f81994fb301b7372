#include "grite/setup/areas.h"

#include <algorithm>
#include <iterator>

namespace grite {

std::vector<Area> setup_areas() {
  Area area{.title = "Hooks", .commands = setup_commands()};
  std::ranges::move(guard_commands(), std::back_inserter(area.commands));
  return {std::move(area)};
}

}  // namespace grite
