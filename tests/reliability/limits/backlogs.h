#pragma once

#include <fmt/format.h>

#include <functional>
#include <string>
#include <vector>

namespace grite::test {

/// What one task waits for and is part of, by number. Below 0 is nothing.
struct Ties {
  int blocker = -1;
  int parent = -1;
};

/// A beads file of the tasks `t-0`, `t-1` and so on.
inline std::string tied_backlog(int count, const std::function<Ties(int)>& ties_of) {
  std::string file;
  for (int i = 0; i < count; ++i) {
    const auto [blocker, parent] = ties_of(i);
    std::vector<std::string> ties;
    if (blocker >= 0) ties.push_back(fmt::format(R"({{"depends_on_id":"t-{}"}})", blocker));
    if (parent >= 0) ties.push_back(fmt::format(R"({{"depends_on_id":"t-{}","type":"parent"}})", parent));
    file +=
        fmt::format(R"({{"id":"t-{0}","title":"Step {0}","dependencies":[{1}]}})", i, fmt::join(ties, ","));
    file += '\n';
  }
  return file;
}

}  // namespace grite::test
