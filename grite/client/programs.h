#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grite/client/protocol.h"

// The programs that are installed with `grite`, and how they are started.

namespace grite {

constexpr std::string_view kCoreProgram = "grite-core";

/// A program that adds the commands that start with one word. commands/standalone.h makes one. The rows of
/// one program stand together.
struct Extension {
  std::string_view first_word;
  std::string_view program;
};

inline constexpr std::array kExtensions = {
    Extension{"mine", "grite-mine"},           Extension{"board", "grite-mine"},
    Extension{"kernel", "grite-kernel"},       Extension{"repair", "grite-repair"},
    Extension{"mend", "grite-repair"},         Extension{"judge", "grite-repair"},
    Extension{"repair-agent", "grite-repair"}, Extension{"experiment", "grite-experiment"},
};

// Under these names, as its argv[0], grite-core does something else than run a command line.
/// Serves the grite directory argv[1], with its lock as descriptor 3 and its listening socket as 4.
constexpr std::string_view kDaemonRole = "grite-daemon";
/// Repacks the store in the grite directory argv[1].
constexpr std::string_view kRepackRole = "grite-repack";
/// Runs the command line after argv[1], which is the id of a request that may have been served.
constexpr std::string_view kRetryRole = "grite-retry";

struct Program {
  std::string path;
  Build build;
};

std::optional<Program> program_at(std::string path);

/// The program of this name beside the running one, else in ../libexec/grite.
std::optional<Program> find_sibling(std::string_view name);

/// The path of the `grite` that was installed with this program. Throws Error (environment).
std::string installed_grite();

/// Makes this process that program. It returns only on failure, with `errno` set.
void become(const Program& program, const std::vector<std::string>& argv);

/// Starts a program that is no child of this one and shares no session, directory, signal handling or stream
/// with it. `passed` become its descriptors from 3 on, and it has no others. A failure is silent.
void start_detached(const Program& program, const std::vector<std::string>& argv,
                    std::span<const int> passed = {});

/// Equal in two processes that have the same group, namespaces, sandbox flags, limits on memory and file
/// size, clock skew and preloaded libraries: then one can stand in for the other.
std::string confinement(const Environment& env);

}  // namespace grite
