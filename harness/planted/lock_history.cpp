#include "harness/planted/lock_history.h"

#include <fmt/format.h>

namespace grite::harness::planted {

std::string fast_import_stream(const std::vector<LockCommit>& history, Timestamp end) {
  std::string stream;
  std::int64_t second = unix_ms(end) / 1000 - std::ssize(history);
  std::size_t mark = 0;
  for (const LockCommit& commit : history) {
    stream += fmt::format(
        "commit refs/heads/main\nmark :{0}\ncommitter {1} <{1}@example.invalid> {2} +0000\ndata 0\n", ++mark,
        commit.author, ++second);
    for (std::size_t i = 0; i < commit.parents.size(); ++i) {
      stream += fmt::format("{} :{}\n", i == 0 ? "from" : "merge", commit.parents[i] + 1);
    }
    for (const std::string& file : commit.adds) {
      stream += fmt::format("M 644 inline {}\ndata {}\n{}\n", file, commit.author.size(), commit.author);
    }
    for (const std::string& file : commit.removes) stream += fmt::format("D {}\n", file);
    stream += '\n';
  }
  return stream;
}

}  // namespace grite::harness::planted
