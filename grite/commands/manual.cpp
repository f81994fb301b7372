#include "grite/commands/manual.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <map>

#include "grite/commands/help.h"
#include "grite/commands/standalone.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

constexpr std::string_view kManualOpening = R"(.TH GRITE 1 "" "grite )" GRITE_VERSION R"(" "Grite Manual"
.nh
.ad l
.SH NAME
grite, git\-grite \- share a backlog among coding agents through git
.SH SYNOPSIS
\fBgrite\fR COMMAND [ARGUMENTS]
.br
\fBgit grite\fR COMMAND [ARGUMENTS]
.SH DESCRIPTION
Tasks and claims are signed, append\-only events in git refs.
When agents ask for a task at once, from any worktree on any machine, exactly one hears yes.
There is no server: the git remote decides.
.PP
ID is a task's id, a prefix that only it has, or the id that it had before it was imported.
A duration is \fB90\fR (seconds), \fB90s\fR, \fB30m\fR, \fB2h\fR or \fB1d\fR.
.SH OPTIONS
These go anywhere on the line.
)";

constexpr std::string_view kManualClosing = R"(.SH EXIT STATUS
.IP 0
Done; what was written is durable.
.IP 1
Any other failure.
.IP 2
Bad arguments or input.
.IP 3
Not found, or no task is ready.
.IP 4
Refused: held, blocked, closed or fenced.
.IP 5
No repository, or the remote cannot be reached.
.IP 6
The daemon cannot be reached.
.IP 7
A check or a kernel failed.
.SH ENVIRONMENT
.TP
.B GRITE_ACTOR
Who acts. Without it, each worktree is an actor.
.TP
.B GRITE_NO_DAEMON
With \fB1\fR, each command runs in a process of its own.
.TP
.B GRITE_SYNC
With \fBalways\fR, every write is pushed before the command returns.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
.I .git/grite
The clone's log, its keys and its cache. \fBGRITE_DIR\fR names another folder.
.TP
.I .griteconfig
Settings and checks that a team commits, in the syntax of \fBgit\-config\fR(1).
.SH SEE ALSO
\fBgit\fR(1), and the pages in \fIshare/doc/grite\fR of the prefix that grite is installed in.
)";

/// Takes the first character off `text`, which is UTF-8, and gives it as roff that prints just that.
std::string take_glyph(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto size = static_cast<std::size_t>(std::max(std::countl_one(lead), 1));
  const std::string_view bytes = text.substr(0, size);
  text.remove_prefix(bytes.size());
  if (size > 1) {
    unsigned point = lead & (0x7FU >> size);
    for (const char c : bytes.substr(1)) point = point << 6U | (static_cast<unsigned char>(c) & 0x3FU);
    return fmt::format("\\[u{:04X}]", point);
  }
  // A typesetter would make these into quotes, hyphens and accents that no shell accepts.
  static const std::map<char, std::string> escapes = {{'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"},
                                                      {'"', "\\(dq"}, {'`', "\\(ga"}, {'^', "\\(ha"},
                                                      {'~', "\\(ti"}, {'|', "|\\:"},  {'\n', "\n\\&"}};
  const auto escape = escapes.find(bytes.front());
  return escape == escapes.end() ? std::string(bytes) : escape->second;
}

std::string roff_literal(std::string_view text) {
  std::string roff = text.starts_with('.') ? "\\&" : "";
  while (!text.empty()) roff += take_glyph(text);
  return roff;
}

/// What stands between backticks is bold.
std::string roff_prose(std::string_view text) {
  std::string roff;
  bool bold = false;
  for (auto tick = text.find('`'); tick != std::string_view::npos; tick = text.find('`')) {
    bold = !bold;
    roff += roff_literal(text.substr(0, tick)) + (bold ? "\\fB" : "\\fR");
    text.remove_prefix(tick + 1);
  }
  return roff + roff_literal(text);
}

std::string roff_parameters(const std::vector<Parameter>& parameters) {
  std::string roff;
  for (const Parameter& parameter : parameters)
    roff +=
        fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff_literal(spelling(parameter)), roff_prose(parameter.help));
  return roff;
}

std::string roff_command(const Command& command) {
  std::string roff = fmt::format(".SS \"grite {}\"\n{}\n.PP\n{}.\n", roff_literal(command.name),
                                 roff_literal(usage(command)), roff_prose(command.summary));
  if (!command.description.empty()) roff += roff_prose(command.description) + '\n';
  roff += roff_parameters(command.parameters);
  roff += fmt::format(".PP\nJSON: {}.\n.PP\n.RS 4\n.EX\n", roff_prose(command.returns));
  for (const Example& example : command.examples)
    roff += fmt::format("# {}\n{}\n", roff_prose(example.purpose), roff_literal(example.line));
  return roff + ".EE\n.RE\n.nh\n";
}

}  // namespace

std::string manual_of(std::span<const Area> listed) {
  std::string roff;
  for (const Area& area : listed) {
    if (std::ranges::all_of(area.commands, &Command::hidden)) continue;
    std::string title(area.title);
    for (char& c : title) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    roff += fmt::format(".SH \"COMMANDS: {}\"\n", roff_literal(title));
    for (const Command& command : area.commands) {
      if (!command.hidden) roff += roff_command(command);
    }
  }
  return roff;
}

std::string manual() {
  return fmt::format("{}{}{}{}{}", kManualOpening, roff_parameters(global_parameters()), manual_of(areas()),
                     ask_extensions(kManualQuestion), kManualClosing);
}

}  // namespace grite
