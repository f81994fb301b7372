#include "grite/commands/help.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "grite/base/text.h"
#include "grite/commands/completion.h"
#include "grite/commands/context.h"
#include "grite/commands/manual.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/commands/standalone.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

constexpr std::size_t kHelpWidth = 96;
constexpr std::size_t kMostListed = 30;
constexpr std::size_t kLeastNameWidth = 19;
/// A longer one has a line to itself.
constexpr std::size_t kWidestSpelling = 64;

std::string wrapped(std::string_view text) {
  std::string result;
  std::size_t column = 0;
  for (const std::string_view word : split(text, ' ')) {
    const bool breaks = column + word.size() >= kHelpWidth;
    if (column > 0) result += breaks ? '\n' : ' ';
    column = (breaks ? 0 : column) + word.size() + 1;
    result += word;
  }
  return result + '\n';
}

std::string parameter_list(std::string_view title, const std::vector<Parameter>& parameters) {
  if (parameters.empty()) return "";
  std::size_t width = 0;
  for (const Parameter& parameter : parameters) {
    if (const std::size_t size = spelling(parameter).size(); size <= kWidestSpelling)
      width = std::max(width, size);
  }
  std::string text = fmt::format("\n{}:\n", title);
  for (const Parameter& parameter : parameters) {
    std::string left = spelling(parameter);
    if (left.size() > width) text += "  " + std::exchange(left, "") + '\n';
    text += fmt::format("  {:{}}  {}\n", left, width, parameter.help);
  }
  return text;
}

std::string command_entries(std::span<const Command* const> commands) {
  std::size_t width = kLeastNameWidth;
  for (const Command* command : commands) width = std::max(width, command->name.size());
  std::string text;
  for (const Command* command : commands)
    text += fmt::format("  {:{}} {}\n", command->name, width, command->summary);
  return text;
}

/// For an area so large that its rows would bury the others.
std::string groups_entry(const Area& area) {
  std::vector<std::string_view> groups;
  for (const Command& command : area.commands) {
    const std::string_view group = command.name.substr(0, command.name.find(' '));
    if (!command.hidden && std::ranges::count(groups, group) == 0) groups.push_back(group);
  }
  return fmt::format("  {}; `grite help {}` lists a group\n", fmt::join(groups, ", "), groups.front());
}

std::string command_help(const Command& command) {
  std::string text = fmt::format("{}.\n\nUsage:\n  {}\n", command.summary, usage(command));
  if (!command.description.empty()) text += "\n" + wrapped(command.description);
  std::vector<const Command*> below = commands_under(command.name);
  std::erase_if(below, [](const Command* other) { return other->hidden; });
  if (!below.empty()) text += "\nCommands:\n" + command_entries(below);
  text += parameter_list("Arguments", command.parameters);
  text += parameter_list("Global options", global_parameters());
  text += "\nExamples:\n";
  for (const Example& example : command.examples)
    text += fmt::format("  # {}\n  {}\n", example.purpose, example.line);
  return text;
}

std::string overview() {
  std::string text =
      "grite shares a backlog among coding agents through git, and gives each task to exactly one.\n\n"
      "Usage:\n  grite COMMAND [ARGUMENTS]\n";
  text += overview_of(areas()) + ask_extensions(kOverviewQuestion);
  return text + parameter_list("Global options", global_parameters()) +
         "\nExamples:\n"
         "  grite task create --title \"Fix the softmax tail\"\n"
         "  grite claim task\n"
         "  grite close 4f2a91c0 --next\n"
         "\n`grite help COMMAND` says more about one command.\n";
}

std::string help_on(const std::string& words) {
  if (words.empty()) return overview();
  if (const Command* command = find_command(words)) return command_help(*command);
  const std::vector<const Command*> group = commands_under(words);
  if (group.empty()) throw unknown_command(words);
  std::string text = fmt::format("Usage:\n  grite {} COMMAND [ARGUMENTS]\n\nCommands:\n", words);
  text += command_entries(group);
  return text + fmt::format("\n`grite help {} COMMAND` says more about one, with examples.\n", words);
}

Reply show_help(Context& context) {
  if (context.args().has("--man")) return {.data = {{"text", manual()}}};
  const std::string words = fmt::format("{}", fmt::join(context.args().all("command"), " "));
  return {.data = {{"text", context.args().has("--markdown") ? reference() : help_on(words)}}};
}

void render_help(const Json& data, Page& page) {
  page.paragraph(data.at("text").get<std::string>());
}

Reply show_version(Context& /*context*/) {
  return {.data = {{"version", GRITE_VERSION}, {"format_version", kFormatVersion}}};
}

void render_version(const Json& data, Page& page) {
  page.line({{"grite "}, {data.at("version")}});
}

}  // namespace

std::string overview_of(std::span<const Area> listed) {
  std::string text;
  for (const Area& area : listed) {
    text += fmt::format("\n{}:\n", area.title);
    if (area.commands.size() > kMostListed) {
      text += groups_entry(area);
      continue;
    }
    std::vector<const Command*> shown;
    for (const Command& command : area.commands) {
      if (!command.hidden) shown.push_back(&command);
    }
    text += command_entries(shown);
  }
  return text;
}

std::string spelling(const Parameter& parameter) {
  if (parameter.positional() || parameter.type == Type::flag) return std::string(parameter.label());
  if (parameter.type == Type::patience) return fmt::format("{} [{}]", parameter.name, parameter.value);
  return fmt::format("{} {}", parameter.name, parameter.value);
}

std::string usage(const Command& command) {
  std::string text = fmt::format("grite {}", command.name);
  for (const Parameter& parameter : command.parameters) {
    if (parameter.occurs == Occurs::to_the_end) text += " --";
    text += parameter.required() ? " " + spelling(parameter) : " [" + spelling(parameter) + "]";
    if (parameter.repeats()) text += "...";
  }
  return text;
}

std::vector<Command> help_commands() {
  std::vector<Command> commands = {
      {.name = "help",
       .summary = "Show the commands, or one command's arguments and examples",
       .parameters = {{"command", Type::word, "COMMAND", "A command, or a group such as `task`", Occurs::any},
                      {"--markdown", Type::flag, "", "Print the whole reference as Markdown"},
                      {"--man", Type::flag, "", "Print the man page, in roff"}},
       .examples = {{"The same as `grite claim task --help`", "grite help claim task"}},
       .returns = "`text`",
       .handler = show_help,
       .render = render_help},
      {.name = "version",
       .summary = "Show the version",
       .examples = {{"With the version of the log's format", "grite --version --json"}},
       .returns = "`version`, `format_version`",
       .handler = show_version,
       .render = render_version},
  };
  std::ranges::move(completion_commands(), std::back_inserter(commands));
  return commands;
}

}  // namespace grite
