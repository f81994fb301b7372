#pragma once

#include <sys/types.h>

#include <string_view>
#include <vector>

#include "tests/support/scratch.h"

// What /proc says of processes that are no Child of the test.

namespace grite::test {

Path proc_of(pid_t pid);

/// One that nobody has collected yet has ended too.
bool has_ended(pid_t pid);

void wait_for_end(pid_t pid);

/// Those whose command line holds `text`. A NUL ends each of its words.
std::vector<pid_t> processes_with(std::string_view text);

}  // namespace grite::test
