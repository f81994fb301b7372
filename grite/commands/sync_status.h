#pragma once

#include <string>

#include "grite/base/json_fwd.h"

namespace grite {

class Context;
class Page;

/// How the clone stands with its remote: the member `sync` of `status` and `init`.
Json sync_json(Context& context);

/// What `sync_json` returned, in one line.
std::string sync_text(const Json& sync, const Page& page);

}  // namespace grite
