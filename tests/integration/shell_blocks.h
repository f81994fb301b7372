#pragma once

#include <string>
#include <vector>

#include "tests/support/child.h"

namespace grite::test {

/// One use of `grite` or `git grite` in a page.
struct DocExample {
  /// `docs/paths.md:6: grite claim path src`
  std::string place;
  /// After `grite`, without their quotes and redirections.
  Args words;
  /// The assignments before it.
  Env env;
  /// What it reads is piped or redirected to it.
  bool has_input = false;
};

using DocBlock = std::vector<DocExample>;

/// The examples in the `sh`, `bash`, `shell` and `console` blocks of a Markdown page. Nothing is expanded:
/// a word keeps its `$`.
std::vector<DocBlock> examples_in(const std::string& name, const std::string& page);

}  // namespace grite::test
