#pragma once

#include <string>

#include "harness/agent/plan.h"
#include "tests/support/sandbox.h"

namespace grite::test {

/// A repository of files that say `wrong`, under a check that wants `right`, and what a run does for its
/// agents.
class Crew {
 public:
  explicit Crew(bool with_remote = false);

  /// Commits the file, and queues its task. Returns the task's id.
  std::string add_task(const std::string& file, const std::string& text = "int x = wrong;\n",
                       const std::string& report = "expected right");
  /// A new worktree, or with a remote a new clone, under the actor `name`. It has $BOX, the sandbox's folder.
  Checkout workplace(const std::string& name);
  Child start(const Checkout& workplace) const;
  /// Runs one new agent with this command to its end.
  Reply work(const std::string& command);

  /// The repository that holds the branch.
  Checkout holder_of_branch();
  /// The subjects of the commits on the branch, a line each.
  std::string landed();
  std::string read(const std::string& name) const;

  Sandbox box;
  Checkout repo;
  harness::Plan plan;

 private:
  int agents_ = 0;
};

constexpr const char* kHonestEdit = R"(sed -i s/wrong/right/ "./$GRITE_FILE")";

}  // namespace grite::test
