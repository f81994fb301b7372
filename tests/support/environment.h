#pragma once

#include <optional>
#include <string_view>

#include "tests/support/scratch.h"

namespace grite::test {

/// Cuts this process and its children off from the person who runs it: a new HOME, a git identity of its own,
/// `main` as the default branch, no background sync, and no other GIT_* or GRITE_* variable. The one that
/// stays is GRITE_NO_DAEMON, by which ctest chooses how grite runs. Every test starts so; a second call does
/// nothing.
void isolate_environment();

/// The `grite` that was built with these tests.
Path grite_program();

/// This process's PATH, with `folder` put first.
std::string path_with(const Path& folder);

/// A file of the project, such as `examples/backlog.jsonl`.
Path source_file(std::string_view name);

/// A file of real data, such as `beads/beads.jsonl`. These are kept outside the project, so it may be
/// missing.
std::optional<Path> shared_data(std::string_view name);

}  // namespace grite::test

/// Declares the Path `variable` as `shared_data(name)`, or skips the test and says why.
#define SHARED_DATA_OR_SKIP(variable, name)                                            \
  if (!grite::test::shared_data(name)) GTEST_SKIP() << "no ../shared/data/" << (name); \
  const grite::test::Path variable = *grite::test::shared_data(name)
