#include <fnmatch.h>

#include <algorithm>

#include "grite/base/text.h"
#include "grite/state/glob.h"
#include "tests/fuzz/targets.h"

namespace grite::fuzz {
namespace {

/// Whether fnmatch(3) reads it as git does: one name in ASCII, with no collating element or named class.
bool is_simple_name(std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  return text != "." && !has("/") && !has("[.") && !has("[=") && !has("[:") &&
         std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

}  // namespace

void globs(std::string_view input) {
  const Glob a{std::string(take_until(input, '\n'))};
  const Glob b{std::string(take_until(input, '\n'))};
  const Glob path{.text = std::string(take_until(input, '\n')), .file = true};

  const bool meet = overlap(a, b);
  const bool a_matches = overlap(a, path);
  require(meet == overlap(b, a) && a_matches == overlap(path, a), "the order of two globs does not matter");
  // `[a-c]x` matches the file of that very name, and is still apart from `[!a-c]*`.
  const bool is_exempt =
      path.text.find_first_of("[\\") != std::string::npos && (has_wildcard(a.text) || has_wildcard(b.text));
  if (a_matches && !is_exempt && overlap(b, path)) require(meet, "two globs that match one path overlap");
  if (a_matches) require(overlap(a, {"."}), "`.` is everything");
  if (!path.text.empty() && is_simple_name(a.text) && is_simple_name(path.text) &&
      fnmatch(a.text.c_str(), path.text.c_str(), 0) == 0) {
    require(a_matches, "a glob matches all that fnmatch(3) says it does");
  }
}

}  // namespace grite::fuzz
