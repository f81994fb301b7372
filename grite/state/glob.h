#pragma once

#include <string>
#include <string_view>

namespace grite {

/// A set of paths, written from the repository's root with `/` between names.
///
/// `*`, `?` and `[a-z]` match within one name, `**` matches any number of names, and `\` quotes a character.
/// A glob whose last name is plain, or is `*`, also covers all that is below what it matches. `.` is
/// everything.
struct Glob {
  std::string text;
  /// It is the name of one file: nothing in it is special, and nothing is below it.
  bool file = false;
};

/// Whether it has a `*` or a `?` that is not quoted.
bool has_wildcard(std::string_view text);

/// Whether some path could belong to both. It looks at no disk.
bool overlap(const Glob& a, const Glob& b);

}  // namespace grite
