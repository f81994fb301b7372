#include "grite/mcp/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/base/text.h"
#include "grite/commands/table.h"
#include "grite/event/limits.h"

namespace grite::mcp {
namespace {

/// Linux passes a program no word longer than 128 KiB.
constexpr std::size_t kLongestValue = 100'000;

std::string property_of(const Parameter& parameter) {
  std::string name(parameter.name.substr(parameter.name.find_first_not_of('-')));
  std::ranges::replace(name, '-', '_');
  return name;
}

Json schema_of_value(const Parameter& parameter) {
  if (parameter.type == Type::flag) return {{"type", "boolean"}};
  if (parameter.type == Type::count) return {{"type", "integer"}, {"minimum", 0}};
  if (parameter.type == Type::priority)
    return {{"type", "integer"}, {"minimum", 0}, {"maximum", limits::kLowestPriority}};
  if (parameter.type == Type::choice) return {{"type", "string"}, {"enum", split(parameter.value, '|')}};
  return {{"type", "string"}};
}

Json schema_of(const Parameter& parameter) {
  Json schema = schema_of_value(parameter);
  if (parameter.repeats()) schema = {{"type", "array"}, {"items", schema}};
  schema["description"] = parameter.help;
  return schema;
}

Error unknown_argument(const Tool& tool, const std::string& name) {
  std::vector<std::string> known;
  std::ranges::transform(tool.parameters, std::back_inserter(known), property_of);
  return {Exit::bad_input, fmt::format("{} has no argument \"{}\"", tool.name, name),
          known.empty() ? "it takes none" : fmt::format("it takes: {}", fmt::join(known, ", "))};
}

void add_value(Arguments& arguments, const Parameter& parameter, const Json& value) {
  const std::string name = property_of(parameter);
  const bool fits =
      parameter.type == Type::flag ? value.is_boolean() : value.is_string() || value.is_number_integer();
  if (!fits) {
    throw Error(Exit::bad_input, fmt::format("{} cannot be this {}", name, value.type_name()),
                "its schema is " + schema_of(parameter).dump());
  }
  if (value == false) return;
  std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  if (text.size() > kLongestValue) {
    throw Error(Exit::bad_input, fmt::format("{} is longer than {} bytes", name, kLongestValue),
                "shorten it, or commit the text as a file and name that");
  }
  if (text.find('\0') != std::string::npos)
    throw Error(Exit::bad_input, name + " holds a NUL character", "leave it out");

  // A positional parameter is called by its `value`, so the message names the property and not the flag.
  Arguments().add({name, parameter.type, parameter.type == Type::choice ? parameter.value : name}, text);
  arguments.add(parameter, std::move(text));
}

}  // namespace

Json describe(const Tool& tool) {
  Json schema = {{"type", "object"}, {"properties", Json::object()}, {"additionalProperties", false}};
  for (const Parameter& parameter : tool.parameters) {
    schema["properties"][property_of(parameter)] = schema_of(parameter);
    if (parameter.required()) schema["required"].push_back(property_of(parameter));
  }
  Json annotations = {{"readOnlyHint", tool.effect == Effect::reads}, {"openWorldHint", false}};
  if (tool.effect != Effect::reads) annotations["destructiveHint"] = tool.effect == Effect::overwrites;
  return {{"name", tool.name},
          {"description", tool.description},
          {"inputSchema", schema},
          {"annotations", annotations}};
}

Arguments read_arguments(const Tool& tool, const Json& given) {
  Arguments arguments;
  for (const auto& [name, value] : given.items()) {
    const auto parameter = std::ranges::find(tool.parameters, name, property_of);
    if (parameter == tool.parameters.end()) throw unknown_argument(tool, name);
    if (value.is_array() && parameter->repeats()) {
      for (const Json& item : value) add_value(arguments, *parameter, item);
    } else if (!value.is_null()) {
      add_value(arguments, *parameter, value);
    }
  }
  for (const Parameter& parameter : tool.parameters) {
    if (!parameter.required() || arguments.has(parameter.name)) continue;
    throw Error(Exit::bad_input, fmt::format("{} needs {}", tool.name, property_of(parameter)),
                "its schema is " + schema_of(parameter).dump());
  }
  return arguments;
}

std::vector<std::string> command_line(const Tool& tool, const Arguments& arguments,
                                      const std::vector<std::string>& options) {
  const Command& command = arguments.has(kRemove.name) ? *tool.inverse : *tool.command;
  std::vector<std::string> words;
  for (const std::string_view word : split(command.name, ' ')) words.emplace_back(word);
  words.insert(words.end(), options.begin(), options.end());

  std::vector<std::string> positionals;
  for (const Parameter& parameter : command.parameters) {
    const std::string lead = fmt::format("{}=", parameter.name);
    if (std::ranges::any_of(options, [&](const std::string& own) { return own.starts_with(lead); })) continue;
    for (const std::string& value : arguments.all(parameter.name)) {
      if (parameter.positional()) {
        positionals.push_back(value);
      } else {
        words.push_back(parameter.type == Type::flag ? std::string(parameter.name) : lead + value);
      }
    }
  }
  if (!positionals.empty()) words.emplace_back("--");
  words.insert(words.end(), positionals.begin(), positionals.end());
  return words;
}

}  // namespace grite::mcp
