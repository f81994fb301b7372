#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "grite/base/error.h"
#include "grite/base/json_fwd.h"
#include "grite/os/process.h"

namespace grite::harness {

using Words = std::vector<std::string>;

/// What `grite --json` said. Of `data` and `error`, the one that it did not print is null.
struct Answer {
  Exit exit = Exit::ok;
  Json data;
  Json error;

  bool ok() const { return exit == Exit::ok; }
};

/// A folder in which the harness runs the public `grite` and git, as any user would. Any thread may call.
class Workplace {
 public:
  /// git's variables that name a repository are left out of `env`. Throws Error if `grite` is not installed.
  Workplace(std::filesystem::path dir, Environment env);

  const std::filesystem::path& dir() const { return dir_; }
  const Environment& env() const { return env_; }
  /// The `grite` that was installed with this program.
  const std::string& program() const { return program_; }

  Workplace in(std::filesystem::path dir) const;
  Workplace with(std::string_view name, std::string_view value) const;
  Workplace as(std::string_view actor) const { return with("GRITE_ACTOR", actor); }

  Answer ask(const Words& arguments, std::string input = {}) const;
  /// The `data` of an answer. A failure is thrown as the Error that it was.
  Json grite(const Words& arguments, std::string input = {}) const;

  ProcessResult try_git(const Words& arguments, std::string input = {}) const;
  /// All that it printed. Throws Error (environment) with git's message.
  std::string git(const Words& arguments, std::string input = {}) const;
  /// The same, less the last line feed.
  std::string git_line(const Words& arguments, std::string input = {}) const;

 private:
  std::filesystem::path dir_;
  Environment env_;
  std::string program_;
};

}  // namespace grite::harness
