#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "grite/commands/command.h"

namespace grite {

/// What may stand for the word that is being typed.
struct Completion {
  /// `files` or `folders` if the shell should offer those, else `words`.
  std::string kind = "words";
  /// Each word with what it means. No word needs quoting. For `--option=value`, they are values.
  std::map<std::string, std::string> candidates;
  /// The word may begin the name of a command, so every extension has more.
  bool is_first_word = false;
};

/// Completes the last of `words`, which follow `grite`, from this program's table. Tasks come from the log as
/// the clone has it: nothing is fetched, and a clone that has no log gets none.
Completion complete(std::span<const std::string> words, Context& context);

/// `completion`, and the hidden commands that answer questions about a command line.
std::vector<Command> completion_commands();

}  // namespace grite
