#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/checkout.h"

namespace grite::test {

/// Writes commits to `tasks/` on `main` of a new repository, by `git fast-import`.
class LockHistory {
 public:
  struct Commit {
    std::string author = "Ann <ann@example.com>";
    /// Unix seconds.
    std::int64_t time = 0;
    /// `+NAME` writes a file, and `-NAME` deletes it.
    std::vector<std::string> changes;
    /// What `add` gave for each. Empty: the commit before.
    std::vector<int> parents;
  };

  explicit LockHistory(const Path& folder) : repository_(folder) {
    std::filesystem::create_directories(folder);
    repository_.git({"init", "-q"});
  }

  /// A merge starts from the files of its first parent.
  int add(const Commit& commit) {
    ++count_;
    script_ += fmt::format("commit refs/heads/main\nmark :{0}\nauthor {1} {2} +0100\n", count_, commit.author,
                           commit.time);
    script_ += fmt::format("committer Host <host@example.com> {} +0000\ndata 0\n", 2'000'000'000 + count_);
    for (std::size_t i = 0; i < commit.parents.size(); ++i)
      script_ += fmt::format("{} :{}\n", i == 0 ? "from" : "merge", commit.parents[i]);
    for (const std::string& change : commit.changes) {
      std::string path = "tasks/";
      for (const unsigned char byte : change.substr(1)) path += fmt::format("\\{:03o}", byte);
      script_ += change.starts_with('-')
                     ? fmt::format("D \"{}\"\n", path)
                     : fmt::format("M 644 inline \"{}\"\ndata <<.\n{}\n.\n", path, count_);
    }
    return count_;
  }

  /// The repository, with all commits so far.
  const Checkout& written() const {
    git(repository_.path(), {"fast-import", "--quiet"}, script_);
    return repository_;
  }

  /// The arguments that import it.
  Args import() const { return import_of(written().path()); }
  static Args import_of(const Path& repository, const std::string& folder = "tasks") {
    return {"import", "--format", "lockfiles", "--dir", folder, repository};
  }

 private:
  Checkout repository_;
  std::string script_;
  int count_ = 0;
};

}  // namespace grite::test
