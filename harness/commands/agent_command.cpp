#include "harness/commands/repair_commands.h"

namespace grite::harness {

Command agent_command() {
  return {.name = "repair-agent", .hidden = true};
}

}  // namespace grite::harness
