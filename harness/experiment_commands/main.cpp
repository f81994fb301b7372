#include "grite/commands/standalone.h"
#include "harness/experiment_commands/experiment_commands.h"

int main(int argc, char** argv) {
  using namespace grite::harness;
  return grite::run_extension(argc, argv,
                              {{"Experiments",
                                {experiment_command(), experiment_agent_command(), faults_command(),
                                 simulate_command(), scale_command()}}});
}
