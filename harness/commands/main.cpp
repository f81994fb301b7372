#include "grite/commands/standalone.h"
#include "harness/commands/repair_commands.h"

int main(int argc, char** argv) {
  using namespace grite::harness;
  return grite::run_extension(
      argc, argv, {{"Repair runs", {repair_command(), mend_command(), judge_command(), agent_command()}}});
}
