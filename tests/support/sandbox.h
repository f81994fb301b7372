#pragma once

#include <string>
#include <vector>

#include "tests/support/checkout.h"
#include "tests/support/environment.h"
#include "tests/support/scratch.h"

namespace grite::test {

/// Real repositories in a scratch folder. Each `name` is a folder in it.
///
///     Sandbox box;
///     const Checkout a = box.joined_clone("a");
///     const std::string task = a.create("Fix the parser");
class Sandbox {
 public:
  Sandbox();

  const Path& path() const { return scratch_.path(); }
  Path operator/(const Path& name) const { return scratch_ / name; }

  /// The bare repository that the clones call `origin`, with one commit on `main`. Made on first use.
  Path remote();

  /// A repository with one commit and no remote. grite has not run in it.
  Checkout repository(const std::string& name = "repo");
  /// A clone of `remote()`. grite has not run in it.
  Checkout clone(const std::string& name);
  /// A linked worktree of `of`, on a new branch `name`.
  Checkout worktree(const Checkout& of, const std::string& name);

  /// A clone that has synced, so that its claims go through the remote. Its actor is called `name`.
  Checkout joined_clone(const std::string& name);
  /// Joined clones called `clone-0`, `clone-1` and so on.
  std::vector<Checkout> joined_clones(int count);

 private:
  Scratch scratch_;
};

/// Syncs until each of `clones` has the events of all.
void sync_all(const std::vector<Checkout>& clones);

}  // namespace grite::test
