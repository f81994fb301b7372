#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/id.h"
#include "grite/commands/command.h"

// Commands that run in a process of their own: in grite-core without a daemon, and in every extension.

namespace grite {

class Clones;

/// Runs a command line with this process's streams, directory and environment, and returns the exit code.
/// `retried` is the id of an earlier try that may have been served.
int run_in_this_process(std::vector<std::string> argv, Clones& clones, std::optional<RequestId> retried = {});

/// The whole of main() for a program of kExtensions. Its `own` commands get the parsing, help, envelopes and
/// errors of all others.
int run_extension(int argc, char** argv, const std::vector<Area>& own);

// Given as its only argument, each makes an extension print its part of the help: see help.h and manual.h.
constexpr std::string_view kOverviewQuestion = "--print-overview";
constexpr std::string_view kIndexQuestion = "--print-index";
constexpr std::string_view kSectionsQuestion = "--print-sections";
constexpr std::string_view kManualQuestion = "--print-manual";

/// The answers of the other extensions that are installed, one after another.
std::string ask_extensions(std::string_view question);

}  // namespace grite
