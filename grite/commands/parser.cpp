#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "grite/commands/command_line.h"
#include "grite/commands/help.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

Error usage_error(const Command& command, const std::string& message) {
  return {Exit::bad_input, message,
          fmt::format("usage: {}\n`grite {} --help` has examples", usage(command), command.name)};
}

std::vector<const Parameter*> parameters_of(const Command* command) {
  std::vector<const Parameter*> parameters;
  if (command != nullptr) {
    for (const Parameter& parameter : command->parameters) parameters.push_back(&parameter);
  }
  for (const Parameter& parameter : global_parameters()) parameters.push_back(&parameter);
  return parameters;
}

Error unknown_option(const CommandLine& line) {
  std::vector<std::string_view> names;
  for (const Parameter* parameter : parameters_of(line.command)) {
    if (!parameter->positional()) names.push_back(parameter->name);
  }
  const std::string_view meant = nearest(line.unknown_option, names);
  const std::string message = fmt::format("unknown option {}", line.unknown_option);
  if (!meant.empty()) return {Exit::bad_input, message, fmt::format("did you mean {}?", meant)};
  if (line.command != nullptr) return usage_error(*line.command, message);
  return {Exit::bad_input, message,
          "a command's own options go after its name; `grite help` lists the commands"};
}

Error incomplete_command(std::string_view words) {
  std::vector<std::string_view> endings;
  for (const Command* command : commands_under(words))
    endings.push_back(command->name.substr(words.size() + 1));
  return {Exit::bad_input, fmt::format("`grite {}` needs a subcommand", words),
          fmt::format("choose from: {}", fmt::join(endings, ", "))};
}

/// CLI11 only sorts the words. Arguments judges them, as it does for callers that have no command line.
CLI::Option* declare(CLI::App& app, const Parameter& parameter) {
  const std::string name(parameter.name);
  if (parameter.type == Type::flag) return app.add_flag(name);
  // CLI11 would take `[a,b]` apart, so a list is made of the words that it leaves over.
  if (parameter.positional() && parameter.repeats()) return nullptr;
  return app.add_option(name)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

/// Returns the words that no option took.
std::vector<std::string> sort_words(CLI::App& app, const Command& command,
                                    const std::vector<std::string>& words) {
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::ArgumentMismatch&) {
    throw usage_error(command, fmt::format("{} needs a value", words.back()));
  } catch (const CLI::ParseError& error) {
    throw usage_error(command, error.what());
  }
  std::vector<std::string> extras = app.remaining();
  if (const auto mark = std::ranges::find(extras, "--"); mark != extras.end()) extras.erase(mark);
  return extras;
}

Arguments read_arguments(const CommandLine& line) {
  const Command& command = *line.command;
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<std::pair<const Parameter*, const CLI::Option*>> options;
  for (const Parameter* parameter : parameters_of(&command))
    options.emplace_back(parameter, declare(app, *parameter));
  const std::vector<std::string> extras = sort_words(app, command, line.rest);
  if (!extras.empty() && std::ranges::none_of(options, [](const auto& one) { return one.second == nullptr; }))
    throw usage_error(command, fmt::format("unexpected argument \"{}\"", extras.front()));

  Arguments arguments;
  for (const auto& [parameter, option] : options) {
    const auto& values = parameter->occurs == Occurs::to_the_end ? line.tail
                         : option == nullptr                     ? extras
                                                                 : option->results();
    for (const std::string& value : values) arguments.add(*parameter, value);
    if (parameter->required() && !arguments.has(parameter->name)) {
      throw usage_error(command, fmt::format("`grite {}` needs {}", command.name, parameter->label()));
    }
  }
  return arguments;
}

Call help_call(const std::string& words) {
  Call call{*find_command("help"), {}};
  if (!words.empty()) call.arguments.add(call.command.parameters.front(), words);
  return call;
}

}  // namespace

Call parse(const CommandLine& line) {
  if (line.help) return help_call(line.words);
  if (line.version) return {*find_command("version"), {}};
  if (line.command == nullptr && commands_under(line.words).empty()) throw unknown_command(line.words);
  if (!line.unknown_option.empty()) throw unknown_option(line);
  if (!line.flag_with_value.empty()) {
    throw Error(Exit::bad_input, line.flag_with_value + " takes no value",
                "give the flag alone, or leave it out");
  }
  if (line.command != nullptr) return {*line.command, read_arguments(line)};
  if (line.words.empty())
    throw Error(Exit::bad_input, "no command was given", "`grite help` lists the commands");
  throw incomplete_command(line.words);
}

}  // namespace grite
