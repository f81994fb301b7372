#pragma once

#include <string_view>
#include <vector>

#include "grite/import/record.h"
#include "grite/import/remarks.h"

namespace grite {

/// A kind of file that can be imported. Each has one reader, and a row in the table in format.cpp.
struct Format {
  std::string_view name;
  /// The member of `Origin::record` that holds the body when it is not left out.
  std::string_view body_member;
  /// Whether a decoded text looks like this format, damaged or not.
  bool (*detect)(std::string_view text);
  /// The records of a decoded text, in its order and within the limits.
  std::vector<Record> (*read)(std::string_view text, Remarks& remarks);
  /// The record that `origin` was made from, without its body if that was left out. Throws Error if it is
  /// none.
  Record (*restore)(const Origin& origin);
  /// Whether `origin` is newer than `known`, which has the same date. Null where only the date can tell.
  bool (*extends)(const Origin& origin, const Origin& known) = nullptr;
  /// With spaces between them. A file with such a name is in this format, unless it starts as JSON.
  std::string_view extensions;
  /// See plain_record.h.
  bool plain = false;
};

/// The format that `options` names, or else that `text` is in. Throws Error (bad input) if there is none.
const Format& choose_format(const ImportOptions& options, std::string_view text);

}  // namespace grite
