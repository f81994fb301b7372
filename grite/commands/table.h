#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "grite/base/error.h"
#include "grite/commands/command.h"

// The table of commands. It never changes once it has been read, so any thread may read it.

namespace grite {

const std::vector<Area>& areas();

/// For a program's `main`, before anything reads the table. An area joins the one that has its title.
void add_areas(std::span<const Area> more);

/// What every command takes, before or after its name.
const std::vector<Parameter>& global_parameters();

/// The command with exactly this name or alias, or null.
const Command* find_command(std::string_view words);

/// The commands whose names go on from `words`: those of `task`, or of `task dep`.
std::vector<const Command*> commands_under(std::string_view words);

/// The error for words that name no command. Its hint names the nearest that do.
Error unknown_command(std::string_view words);

/// The candidate that `typed` is most likely a slip for, or empty if none is near.
std::string_view nearest(std::string_view typed, std::span<const std::string_view> candidates);

// The rows, each defined beside its handler. A new command goes in one of these, or adds one to `areas`.
std::vector<Command> claim_commands();
std::vector<Command> finish_commands();
std::vector<Command> path_commands();
std::vector<Command> agent_commands();
std::vector<Command> watch_commands();
std::vector<Command> task_create_commands();
std::vector<Command> task_query_commands();
std::vector<Command> task_tree_commands();
std::vector<Command> prime_commands();
std::vector<Command> task_edit_commands();
std::vector<Command> attempt_commands();
std::vector<Command> init_commands();
std::vector<Command> status_commands();
std::vector<Command> sync_commands();
std::vector<Command> log_commands();
std::vector<Command> redact_commands();
std::vector<Command> import_commands();
std::vector<Command> export_commands();
std::vector<Command> daemon_commands();
std::vector<Command> doctor_commands();
std::vector<Command> help_commands();

}  // namespace grite
