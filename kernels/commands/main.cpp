#include "grite/commands/standalone.h"
#include "kernels/commands/verify_commands.h"

int main(int argc, char** argv) {
  return grite::run_extension(argc, argv, {{"Kernels", grite::kernels::verify_commands()}});
}
