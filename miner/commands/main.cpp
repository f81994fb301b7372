#include "grite/commands/standalone.h"
#include "miner/board/board_command.h"
#include "miner/commands/mine_command.h"

int main(int argc, char** argv) {
  return grite::run_extension(argc, argv,
                              {{"Mining", {grite::miner::mine_command(), grite::board::board_command()}}});
}
