#pragma once

#include <gmock/gmock.h>

#include <string>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {

/// A scripted agent for the check `unit`.
constexpr const char* kMend = R"(sed -i s/wrong/right/ "./$GRITE_FILE")";

/// Commits the check `unit`, which wants `right` in a file, and `files`, which say `wrong`.
inline void add_wrong_files(const Checkout& repo, const Args& files) {
  repo.commit(".griteconfig", "[check \"unit\"]\n\tcommand = grep -q right \\\"$1\\\"\n");
  for (const std::string& file : files) repo.commit(file, "int x = wrong;  // " + file + "\n");
}

/// The arguments of a run on `k` under that check.
inline Args repair_by(const std::string& agent, const Args& more = {}) {
  Args args = {"repair", "k", "--check", "unit", "--agent-cmd", agent};
  args.insert(args.end(), more.begin(), more.end());
  return args;
}

inline Json tasks_of(const Checkout& repo) {
  return repo.ok({"task", "list", "--state", "all"}).at("tasks");
}

inline Args paths(const Json& result, const char* list) {
  return result.at(list).get<Args>();
}

/// All of a checkout that a run must leave as it is.
inline std::string state_of(const Checkout& repo) {
  return read_file(repo.path() / ".git/index") + read_file(repo.path() / ".git/HEAD") +
         read_file(repo.path() / ".git/config") + repo.git({"worktree", "list", "--porcelain"}) +
         run({.argv = {"sh", "-c", "find . -name .git -prune -o -type f -exec cksum {} + | sort"},
              .directory = repo.path()})
             .out;
}

}  // namespace grite::test
