#include "grite/commands/standalone.h"
#include "kernels/commands/bench_command.h"
#include "kernels/commands/gate_command.h"
#include "kernels/commands/init_command.h"
#include "kernels/commands/static_study_command.h"
#include "kernels/commands/study_commands.h"
#include "kernels/commands/verify_commands.h"

int main(int argc, char** argv) {
  std::vector<grite::Command> commands = grite::kernels::verify_commands();
  commands.push_back(grite::kernels::init_command());
  commands.push_back(grite::kernels::gate_command());
  commands.push_back(grite::kernels::bench_command());
  for (const grite::Command& command : grite::kernels::study_commands()) commands.push_back(command);
  commands.push_back(grite::kernels::static_study_command());
  return grite::run_extension(argc, argv, {{"Kernels", commands}});
}
