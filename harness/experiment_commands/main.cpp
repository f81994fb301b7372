#include "grite/commands/standalone.h"
#include "harness/experiment_commands/experiment_commands.h"

int main(int argc, char** argv) {
  using namespace grite::harness;
  std::vector<grite::Command> commands;
  commands.push_back(experiment_command());
  commands.push_back(experiment_agent_command());
  commands.push_back(faults_command());
  commands.push_back(simulate_command());
  commands.push_back(scale_command());
  return grite::run_extension(argc, argv, {{"Experiments", commands}});
}
