#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "grite/base/json_fwd.h"

namespace grite {

class Output;
class View;

using Emit = std::function<void(const Json& row)>;

/// An array in `data` that may be too long to hold, and is made row by row while it is written.
struct Series {
  std::string name;
  std::function<void(const View&, const Emit&)> rows;
};

/// Text in a format of its own.
using Document = std::function<void(const View&, Output&)>;

/// What a handler returns.
struct Reply {
  Json data = Json::object();
  /// More members of `data`, all read from one snapshot.
  std::vector<Series> series;
  /// When set, it is the whole of standard output, with or without --json.
  Document document;
  /// For a command that passes on another's exit code, or has streamed its output itself: nothing more is
  /// shown.
  std::optional<int> exit;
};

}  // namespace grite
