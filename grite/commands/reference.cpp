#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/help.h"
#include "grite/commands/standalone.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

constexpr std::string_view kReferenceOpening = R"(# Command reference

<!-- Made from the table in grite/commands/ by `grite help --markdown > docs/cli.md`. -->

## Conventions

- `ID` is a task's id, a prefix that only it has, or the id that it had before it was imported.
- A duration is `90` (seconds), `90s`, `30m`, `2h`, `1d`, or a run of them such as `1h30m`.
- Write `--flag value` or `--flag=value`. A value may start with a dash. After `--`, nothing is an option.
- The word after `--wait` is its duration if it reads as one, unless it is 8 or more hex digits, as an ID is.
- Output to a terminal is coloured unless `NO_COLOR` is set. Control characters in a task's text are never shown.
- `GRITE_CLOCK_SKEW`, a duration with a sign if need be such as `-2h`, is added to the clock, for trying out a wrong one.

These options go anywhere on the line:
)";

constexpr std::string_view kReferenceJson = R"(
## JSON and exit codes

With `--json`, a result is one line on standard output and a failure is one line on standard error:

```json
{"schema_version":1,"ok":true,"data":{"warnings":[]}}
{"schema_version":1,"ok":false,"error":{"code":"conflict","message":"...","hint":"...","details":{}}}
```

Warnings are in `data.warnings`, or in `error.details.warnings`. Formats with one record a line have no envelope;
if they have warnings, an envelope with only those goes to standard error. Times are Unix milliseconds.

| Exit | `error.code` | Meaning |
|---|---|---|
| 0 | | Done; what was written is durable |
| 1 | `internal_error` | Any other failure, or `doctor` found a fault |
| 2 | `invalid_args` | Bad arguments or input, an ambiguous prefix, a cycle |
| 3 | `not_found` | No such task; or none is ready, and `details` has the counts |
| 4 | `conflict` | Refused, and logged as a collision |
| 5 | `environment_error` | No repository, or the remote cannot be reached |
| 6 | `ipc_error` | The daemon cannot be reached |
| 7 | `check_failed` | A check failed |

| Object | Members |
|---|---|
| task | `id`, `aliases`, `title`, `body`, `state` (`open` or `closed`), `status` (`ready`, `held`, `blocked`, `deferred`, `submitted` or `closed`), `priority`, `labels`, `assignees`, `blocked_by`, `parent`, `unknown_tasks` (blockers or a parent that the log does not have), `links`, `deferred`, `ready`, `paths`, `check`, `check_arg`, `comment_count`, `author`, `created_ts`, `updated_ts`; and `claim`, `submitted` and `closed`, each null unless in effect. `task show` and `export` add `origin`, the imported record |
| claim | `id`, `actor_id`, `actor_name`, `scope` (`local`, `remote` or `provisional`), `since_ts`, `expires_ts`, `expired`, `branch`, `worktree` |
| submitted | `branch`, `commit`, `url`, `actor_id`, `actor_name`, `ts`, `provisional` |
| closed | `reason`, `forced`, `actor_id`, `actor_name`, `ts`, `provisional` |
| event | `event_id`, `kind`, `actor_id`, `actor_name`, `subject`, `ts`, `after`, `via`, `confirms`, `data`; and `extra`, if it has members that this release does not know. `export` adds `signed`, its exact line in the log |
| counts | `open`, which is the sum of `ready`, `held`, `blocked`, `deferred` and `submitted`; and `closed` |
| conflict (`details` of exit 4) | `reason`, `action`, `task`, `title`, `holder` (`actor_id`, `actor_name`, `claim_id`, `expires_ts`; or null), the holder's `actor_id` and `actor_name`, `blockers`, and the collision's `event_id` |
)";

/// A bar would end a table's cell.
std::string markdown_cell(std::string_view text) {
  std::string cell;
  for (const char c : text) cell += c == '|' ? "\\|" : std::string(1, c);
  return cell;
}

std::string parameter_table(const std::vector<Parameter>& parameters) {
  if (parameters.empty()) return "";
  std::string text = "\n| Argument | Meaning |\n|---|---|\n";
  for (const Parameter& parameter : parameters) {
    text += fmt::format("| `{}` | {} |\n", markdown_cell(spelling(parameter)), markdown_cell(parameter.help));
  }
  return text;
}

std::string index_entry(const Command& command) {
  std::string anchor(command.name);
  std::ranges::replace(anchor, ' ', '-');
  return fmt::format("| [`{}`](#{}) | {} |\n", command.name, anchor, command.summary);
}

std::string command_section(const Command& command) {
  std::string text = fmt::format("\n### {}\n\n`{}`\n\n{}.", command.name, usage(command), command.summary);
  text += command.description.empty() ? "\n" : fmt::format(" {}\n", command.description);
  text += parameter_table(command.parameters);
  text += fmt::format("\nJSON: {}.\n\n```sh\n", command.returns);
  for (const Example& example : command.examples)
    text += fmt::format("# {}\n{}\n", example.purpose, example.line);
  return text + "```\n";
}

}  // namespace

std::string index_of(std::span<const Area> listed) {
  std::string text;
  for (const Area& area : listed) {
    for (const Command& command : area.commands) {
      if (!command.hidden) text += index_entry(command);
    }
  }
  return text;
}

std::string sections_of(std::span<const Area> listed) {
  std::string text;
  for (const Area& area : listed) {
    text += fmt::format("\n## {}\n", area.title);
    for (const Command& command : area.commands) {
      if (!command.hidden) text += command_section(command);
    }
  }
  return text;
}

std::string reference() {
  return fmt::format("{}{}{}\n## Commands\n\n| Command | Purpose |\n|---|---|\n{}{}{}{}", kReferenceOpening,
                     parameter_table(global_parameters()), kReferenceJson, index_of(areas()),
                     ask_extensions(kIndexQuestion), sections_of(areas()), ask_extensions(kSectionsQuestion));
}

}  // namespace grite
