#include "grite/commands/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "grite/client/programs.h"

namespace grite {
namespace {

Area area_of(std::string_view title, std::initializer_list<std::vector<Command> (*)()> parts) {
  Area area{.title = title};
  for (const auto part : parts) std::ranges::move(part(), std::back_inserter(area.commands));
  return area;
}

/// How many insertions, deletions, changes and swaps of neighbours turn one into the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
    older.swap(last);
    last.swap(row);
  }
  return last.back();
}

/// Every name, and every start of one, such as `task`.
std::vector<std::string_view> known_words() {
  std::vector<std::string_view> words;
  for (const Command* command : commands_under("")) {
    words.push_back(command->name);
    for (auto end = command->name.find(' '); end != std::string_view::npos;
         end = command->name.find(' ', end + 1)) {
      words.push_back(command->name.substr(0, end));
    }
  }
  for (const Extension& extension : kExtensions) words.push_back(extension.first_word);
  return words;
}

/// Finds `task list` for `list`, and `close` for `task close`.
std::string_view misplaced(std::string_view words, std::span<const std::string_view> known) {
  const auto last_word = [](std::string_view text) { return text.substr(text.rfind(' ') + 1); };
  const auto found = std::ranges::find(known, last_word(words), last_word);
  return found == known.end() ? std::string_view{} : *found;
}

std::vector<Area>& growing_table() {
  static std::vector<Area> table = {
      area_of("Work", {claim_commands, finish_commands, path_commands}),
      area_of("Agents", {prime_commands, agent_commands, watch_commands}),
      area_of("Tasks", {task_create_commands, task_query_commands, task_edit_commands, task_tree_commands,
                        attempt_commands}),
      area_of("The log", {init_commands, status_commands, sync_commands, log_commands, redact_commands,
                          import_commands, export_commands}),
      area_of("Upkeep", {daemon_commands, doctor_commands, help_commands}),
  };
  return table;
}

}  // namespace

const std::vector<Area>& areas() {
  return growing_table();
}

void add_areas(std::span<const Area> more) {
  std::vector<Area>& table = growing_table();
  for (const Area& area : more) {
    const auto same = std::ranges::find(table, area.title, &Area::title);
    if (same == table.end()) {
      table.push_back(area);
    } else {
      std::ranges::copy(area.commands, std::back_inserter(same->commands));
    }
  }
}

const std::vector<Parameter>& global_parameters() {
  static const std::vector<Parameter> parameters = {
      {"--json", Type::flag, "", "Print the result as JSON", Occurs::any},
      {"--actor", Type::word, "NAME", "Act as NAME (default: GRITE_ACTOR, else this worktree's actor)",
       Occurs::any},
      {"--offline", Type::flag, "", "Leave the remote alone; claims and closes are provisional", Occurs::any},
      {"--allow-secret", Type::flag, "", "Write text even if it looks like a token or a key", Occurs::any},
      {"-C", Type::file, "DIR", "Run as if started in DIR", Occurs::any},
      {"--quiet", Type::flag, "", "Without --json, print no result and no warning", Occurs::any},
      {"--no-daemon", Type::flag, "", "Run without the daemon, as GRITE_NO_DAEMON=1 does", Occurs::any},
      {"--data-dir", Type::file, "DIR", "Act as the actor that DIR stands for", Occurs::any},
      {"--help", Type::flag, "", "Show help, with examples", Occurs::any},
      {"--version", Type::flag, "", "Show the version", Occurs::any},
  };
  return parameters;
}

const Command* find_command(std::string_view words) {
  if (words.empty()) return nullptr;
  for (const Area& area : areas()) {
    for (const Command& command : area.commands) {
      if (command.name == words || command.alias == words) return &command;
    }
  }
  return nullptr;
}

std::vector<const Command*> commands_under(std::string_view words) {
  const std::string start = words.empty() ? "" : std::string(words) + ' ';
  std::vector<const Command*> found;
  for (const Area& area : areas()) {
    for (const Command& command : area.commands) {
      if (command.name.starts_with(start)) found.push_back(&command);
    }
  }
  return found;
}

Error unknown_command(std::string_view words) {
  const std::vector<std::string_view> known = known_words();
  std::string_view meant = misplaced(words, known);
  if (meant.empty()) meant = nearest(words, known);
  return {Exit::bad_input, fmt::format("`{}` is not a grite command", words),
          meant.empty() ? "`grite help` lists the commands" : fmt::format("did you mean `grite {}`?", meant)};
}

std::string_view nearest(std::string_view typed, std::span<const std::string_view> candidates) {
  std::string_view best;
  std::size_t best_distance = typed.size() < 5 ? 2 : 3;
  for (const std::string_view candidate : candidates) {
    const bool begins = typed.size() >= 3 && candidate.starts_with(typed);
    const std::size_t distance = begins ? 1 : edit_distance(typed, candidate);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

}  // namespace grite
