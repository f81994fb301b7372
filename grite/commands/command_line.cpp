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

bool has_tail(const Command* command) {
  return command != nullptr &&
         std::ranges::count(command->parameters, Occurs::to_the_end, &Parameter::occurs) > 0;
}

/// The id that people see, such as `1234567d`, can read as a duration too.
bool reads_as_patience(std::string_view word) {
  constexpr std::size_t kShortId = 8;
  const bool is_id =
      word.size() >= kShortId && word.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return !is_id && parse_duration(word);
}

/// Takes `--name`, `--name=value` or `-Cvalue`. Returns whether the word `next` is its value.
bool take_option(CommandLine& line, std::string_view word, std::string_view next) {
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
  if (option->type == Type::patience && !has_value && !reads_as_patience(next)) {
    line.rest.emplace_back();
    return false;
  }
  return option->type != Type::flag && !has_value;
}

}  // namespace

CommandLine split_command_line(std::span<const std::string> argv) {
  CommandLine line;
  bool is_value = false;
  bool is_named = false;
  bool options_ended = false;
  for (auto at = argv.begin(); at != argv.end(); ++at) {
    const std::string& word = *at;
    const bool is_option = word.size() > 1 && word.starts_with('-');
    if (!is_value && has_tail(line.command) && (word == "--" || !is_option)) {
      line.tail.assign(word == "--" ? at + 1 : at, argv.end());
      break;
    }
    if (is_value || options_ended || word == "--") {
      options_ended |= !is_value;
      is_value = false;
      line.rest.push_back(word);
    } else if (is_option) {
      is_value = take_option(line, word, at + 1 == argv.end() ? std::string_view() : at[1]);
    } else if (is_named || !extend_name(line, word)) {
      is_named = true;
      line.rest.push_back(word);
    }
  }
  return line;
}

}  // namespace grite
