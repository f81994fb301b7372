#pragma once

#include <sys/types.h>

#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/scratch.h"

namespace grite::test {

using Args = std::vector<std::string>;
using Env = std::map<std::string, std::string>;

struct Command {
  /// The program is looked for on this process's PATH.
  Args argv;
  /// Empty for the current one.
  Path directory;
  /// Added to this process's environment.
  Env env;
  std::string input;
};

struct Output {
  /// As a shell gives it: 128 + N after signal N.
  int exit = 0;
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Output& output);

/// A program in the background. It needs no attention while it runs, so any number can run at once. It shares
/// no code with grite's own runner, which it is used to judge. Any thread may start one.
class Child {
 public:
  explicit Child(const Command& command);
  /// Kills its process group, unless it has been waited for.
  ~Child();
  Child(Child&&) noexcept;
  Child& operator=(Child&&) noexcept;

  pid_t pid() const;
  bool running() const;
  /// What it has written to standard output so far.
  std::string out() const;

  /// `kill -9`, of it alone: its children live on.
  void kill() const;
  /// `kill -9`, of it and of those of its children that stayed in its process group.
  void kill_group() const;

  /// May be called once.
  Output wait();

 private:
  struct Running;
  std::unique_ptr<Running> running_;
};

/// Runs to the end, whatever the exit code.
Output run(const Command& command);

/// Runs git in `directory` and returns its output, less the last line feed. Throws unless it exits with 0.
std::string git(const Path& directory, Args args, std::string input = {});

/// Returns once `condition` holds. After a minute, throws an error that names `what`.
void wait_until(const std::string& what, const std::function<bool()>& condition);

void wait_for_file(const Path& file);

}  // namespace grite::test
