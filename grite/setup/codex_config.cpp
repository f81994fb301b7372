#include "grite/setup/codex_config.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include "grite/setup/passage.h"

namespace grite {
namespace {

// Codex hands a server only the variables that are named. The table has no end marker, because Codex itself
// adds tables to this file, and could put them before one.
constexpr std::string_view kServerTable = R"(# Added by `grite setup codex`.
[mcp_servers.grite]
command = "grite"
args = ["mcp"]
env_vars = ["GRITE_ACTOR", "GRITE_DIR", "GRITE_NO_DAEMON", "GRITE_SYNC", "SSH_AUTH_SOCK"]
)";

toml::table parse_toml(const std::filesystem::path& file, std::string_view text) {
  require_plain_text(file, text);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error(
        Exit::bad_input,
        fmt::format("{}:{}: invalid TOML: {}", file.string(), error.source().begin.line, error.description()),
        "correct it, and run the command again; no file was changed");
  }
}

std::optional<toml::table> parse_if_toml(std::string_view text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

std::string with_server(const std::filesystem::path& file, std::string text) {
  const toml::table config = parse_toml(file, text);
  if (config["mcp_servers"]["grite"]) return text;
  std::string added = with_paragraph(text, kServerTable);
  if (const auto result = parse_if_toml(added); result && (*result)["mcp_servers"]["grite"]) return added;
  throw fault_in(file, text, text.find("mcp_servers"),
                 "no server can be added to `mcp_servers` unless each is a table, `[mcp_servers.NAME]`");
}

std::string without_server(const std::filesystem::path& file, std::string text) {
  const toml::table config = parse_toml(file, text);
  const toml::table own = toml::parse(kServerTable);
  const toml::table* server = config["mcp_servers"]["grite"].as_table();
  const std::string lines = with_line_ends_of(text, kServerTable);
  const std::size_t at = text.find(lines);
  // A key that the user put below these lines would otherwise pass to the table above them.
  if (at == std::string::npos || server == nullptr || *server != *own["mcp_servers"]["grite"].as_table())
    return text;
  return without_paragraph(std::move(text), {at, lines.size()});
}

}  // namespace

Amendment codex_server(const std::filesystem::path& file) {
  return {.add = [file](std::string text) { return with_server(file, std::move(text)); },
          .remove = [file](std::string text) { return without_server(file, std::move(text)); }};
}

}  // namespace grite
