#pragma once

#include <string>
#include <vector>

#include "grite/host/repository.h"

// What has reached a branch of the user's repository. Nothing here fetches. Failures throw Error
// (environment).

namespace grite {

/// A line `Grite-Task: NAME` in a commit's message.
struct TaskTrailer {
  std::string commit;
  std::string name;
};

/// Those of the commits that `tip` reaches, newest first. A squash indents a trailer or buries it in the
/// body, so it counts on any line.
std::vector<TaskTrailer> task_trailers(const Repository& repository, const Environment& env,
                                       const std::string& tip);

/// Whether `tip` is `commit` or descends from it. False unless both are full ids of commits that are here.
bool has_commit(const Repository& repository, const Environment& env, const std::string& tip,
                const std::string& commit);

/// The full id of the commit that `name` stands for, or nothing.
std::optional<std::string> commit_named(const Repository& repository, const Environment& env,
                                        const std::string& name);

bool is_shallow(const Repository& repository, const Environment& env);

}  // namespace grite
