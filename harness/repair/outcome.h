#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/repair/backlog.h"

namespace grite::harness {

/// The ticket of each of `kernels` that needed work. A fix of a family may mend only some of its kernels, so
/// they are judged again in `worktree`, which has the branch's tip, and the task is reopened for the rest.
std::map<std::string, Ticket> tickets_by_kernel(const Backlog& backlog, const Survey& kernels,
                                                const std::vector<Family>& families,
                                                const Workplace& worktree, const Plan& plan,
                                                Progress& progress);

}  // namespace grite::harness
