#pragma once

#include "grite/import/format.h"

namespace grite {

/// The JSON of `gh issue list --json`, and of the REST API.
extern const Format kGithubFormat;

}  // namespace grite
