#include "grite/setup/areas.h"

namespace grite {

std::vector<Area> setup_areas() {
  return {{.title = "Hooks", .commands = guard_commands()}};
}

}  // namespace grite
