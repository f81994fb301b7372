#include "harness/commands/repair_commands.h"

namespace grite::harness {

Command judge_command() {
  return {.name = "judge", .hidden = true};
}

}  // namespace grite::harness
