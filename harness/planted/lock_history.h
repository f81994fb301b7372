#pragma once

#include <string>
#include <vector>

#include "harness/planted/episode.h"

namespace grite::harness::planted {

/// What `git fast-import` takes to make `history` on the branch `main`: a commit a second, up to `end`. Only
/// the first commit may lack a parent.
std::string fast_import_stream(const std::vector<LockCommit>& history, Timestamp end);

}  // namespace grite::harness::planted
