#include "grite/client/route.h"

#include <algorithm>
#include <array>

#include "grite/client/programs.h"

namespace grite {
namespace {

struct DirectCommand {
  std::string_view first_word;
  std::string_view program;
};

/// The commands that go straight to a program, with the whole command line.
constexpr std::array kDirectCommands = {
    DirectCommand{"daemon", kCoreProgram},
    DirectCommand{"help", kCoreProgram},
    DirectCommand{"version", kCoreProgram},
};

bool names_own_file(std::string_view word) {
  if (word.starts_with("--")) word.remove_prefix(word.find('=') + 1);
  return word.starts_with("/dev/") || word.starts_with("/proc/");
}

}  // namespace

Route route_of(std::span<const std::string> argv) {
  Route route{.program = kCoreProgram, .direct = std::ranges::any_of(argv, names_own_file)};
  std::string_view first_word;
  for (std::size_t i = 0; i < argv.size() && argv[i] != "--"; ++i) {
    const std::string_view word = argv[i];
    if (word == "-C" && i + 1 < argv.size()) {
      route.directories.emplace_back(argv[++i]);
    } else if (word.starts_with("-C")) {
      route.directories.push_back(word.substr(2));
    } else if (word == "--actor") {
      ++i;
    } else if (first_word.empty() && !word.starts_with('-')) {
      first_word = word;
    }
    route.direct |= word == "--help" || word == "-h" || word == "--version";
    route.json |= word == "--json";
  }
  const auto* command = std::ranges::find(kDirectCommands, first_word, &DirectCommand::first_word);
  if (command != kDirectCommands.end()) route.program = command->program;
  route.direct |= first_word.empty() || command != kDirectCommands.end();
  return route;
}

}  // namespace grite
