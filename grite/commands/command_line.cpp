#include "grite/commands/command_line.h"

#include <algorithm>

#include "grite/commands/table.h"

namespace grite {
namespace {

const Parameter* find_option(const Command* command, std::string_view name) {
  const auto among = [&](const std::vector<Parameter>& parameters) {
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    return found == parameters.end() ? nullptr : &*found;
  };
  const Parameter* own = command != nullptr ? among(command->parameters) : nullptr;
  return own != nullptr ? own : among(global_parameters());
}

/// Adds `word` to the command's name, or returns false if it is the command's first argument.
bool extend_name(CommandLine& line, const std::string& word) {
  const std::string longer = line.words.empty() ? word : line.words + ' ' + word;
  const Command* command = find_command(longer);
  const bool has_ended = !line.words.empty() && commands_under(line.words).empty();
  if (has_ended || (line.command != nullptr && command == nullptr)) return false;
  line.words = longer;
  line.command = command;
  return true;
}

/// Takes `--name`, `--name=value` or `-Cvalue`. Returns whether the next word is its value.
bool take_option(CommandLine& line, std::string_view word) {
  const bool is_long = word.starts_with("--");
  const std::string_view written = word.substr(0, is_long ? word.find('=') : 2);
  const std::string_view name = written == "-h" ? "--help" : written;
  const bool has_value = written.size() < word.size();

  const Parameter* option = find_option(line.command, name);
  if (option == nullptr) {
    if (line.unknown_option.empty()) line.unknown_option = is_long ? name : word;
    return false;
  }
  if (option->type == Type::flag && has_value && line.flag_with_value.empty()) line.flag_with_value = name;
  line.json |= name == "--json";
  line.help |= name == "--help";
  line.version |= name == "--version";
  line.rest.emplace_back(name);
  if (has_value) line.rest.emplace_back(word.substr(written.size() + (is_long ? 1 : 0)));
  return option->type != Type::flag && !has_value;
}

}  // namespace

CommandLine split_command_line(std::span<const std::string> argv) {
  CommandLine line;
  bool is_value = false;
  bool is_named = false;
  bool options_ended = false;
  for (const std::string& word : argv) {
    if (is_value || options_ended || word == "--") {
      options_ended |= !is_value;
      is_value = false;
      line.rest.push_back(word);
    } else if (word.size() > 1 && word.starts_with('-')) {
      is_value = take_option(line, word);
    } else if (is_named || !extend_name(line, word)) {
      is_named = true;
      line.rest.push_back(word);
    }
  }
  return line;
}

}  // namespace grite
