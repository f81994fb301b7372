#include "grite/setup/tool_call.h"

#include <nlohmann/json.hpp>

#include "grite/base/error.h"
#include "grite/base/text.h"

namespace grite {
namespace {

std::string text_member(const Json& object, const char* name) {
  const auto found = object.find(name);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

/// The files that a patch of Codex's `apply_patch` names.
std::vector<std::string> patched_files(std::string_view patch) {
  std::vector<std::string> files;
  for (const std::string_view raw : split(patch, '\n')) {
    const std::string_view line = trim(raw);
    for (const std::string_view header :
         {"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "}) {
      if (line.starts_with(header)) files.emplace_back(line.substr(header.size()));
    }
  }
  return files;
}

}  // namespace

ToolCall read_tool_call(std::string_view json, const std::filesystem::path& cwd) {
  const Json event = Json::parse(to_utf8(json), nullptr, false);
  if (!event.is_object() || !event.contains("tool_input")) {
    throw Error(Exit::bad_input, "standard input is not a JSON object with `tool_input`",
                "--hook is for an agent's PreToolUse hook; by hand, run `grite guard PATH`");
  }
  const Json& input = event.at("tool_input");
  const std::string tool = text_member(event, "tool_name");
  ToolCall call{.cwd = cwd / text_member(event, "cwd")};
  std::vector<std::string> names;
  if (tool == "apply_patch") {
    names = patched_files(text_member(input, "command"));
  } else if (tool != "Read") {
    names = {text_member(input, "file_path"), text_member(input, "notebook_path")};
  }
  for (const std::string& name : names) {
    if (!name.empty()) call.files.push_back(call.cwd / name);
  }
  return call;
}

}  // namespace grite
