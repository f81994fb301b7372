#pragma once

#include <vector>

#include "grite/commands/command.h"

// The commands of the Rust grite, so that scripts written for it run. docs/rust-grite.md has the differences.

namespace grite {

Area rust_grite_area();

// Its rows. One without a renderer shows its `data` as JSON, as that program does even without --json.
std::vector<Command> issue_commands();
std::vector<Command> issue_dep_commands();
std::vector<Command> lock_commands();
std::vector<Command> actor_commands();
std::vector<Command> db_commands();

}  // namespace grite
