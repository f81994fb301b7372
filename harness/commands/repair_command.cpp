#include "harness/commands/repair_commands.h"

namespace grite::harness {

Command repair_command() {
  return {.name = "repair", .hidden = true};
}

}  // namespace grite::harness
