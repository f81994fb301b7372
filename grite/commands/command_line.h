#pragma once

#include <span>
#include <string>
#include <vector>

#include "grite/commands/arguments.h"

namespace grite {

/// A command line that has been split up, but not judged.
struct CommandLine {
  /// The words that name a command or a group of them, up to and including the first that does not.
  std::string words;
  /// Null if `words` name none.
  const Command* command = nullptr;
  /// All else. The value of an option is a word of its own.
  std::vector<std::string> rest;
  /// The words of a parameter that runs to the end of the line.
  std::vector<std::string> tail;
  /// The first option that the command does not have, and the first flag that was given a value.
  std::string unknown_option;
  std::string flag_with_value;
  bool json = false;
  bool help = false;
  bool version = false;
};

/// Finds the command among the global flags. It never fails, so that a later error can honour --json.
CommandLine split_command_line(std::span<const std::string> argv);

/// A command with its arguments.
struct Call {
  const Command& command;
  Arguments arguments;
};

/// --help and --version become calls of `help` and `version`. Throws Error (bad input).
Call parse(const CommandLine& line);

}  // namespace grite
