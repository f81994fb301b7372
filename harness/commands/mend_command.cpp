#include "harness/commands/repair_commands.h"

namespace grite::harness {

Command mend_command() {
  return {.name = "mend", .hidden = true};
}

}  // namespace grite::harness
