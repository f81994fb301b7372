#include "grite/client/route.h"

#include <algorithm>
#include <array>

#include "grite/client/programs.h"

namespace grite {
namespace {

/// The commands of grite-core that need no daemon.
constexpr std::array kDirectCommands =
    std::to_array<std::string_view>({"completion", "daemon", "guard", "setup", "help", "mcp", "version"});

bool names_own_file(std::string_view word) {
  if (word.starts_with("--")) word.remove_prefix(word.find('=') + 1);
  return (word.starts_with("/dev/") && !word.starts_with("/dev/shm/")) || word.starts_with("/proc/");
}

}  // namespace

Route route_of(std::span<const std::string> argv) {
  Route route{.program = kCoreProgram, .direct = std::ranges::any_of(argv, names_own_file)};
  std::string_view first_word;
  std::string_view second_word;
  for (std::size_t i = 0; i < argv.size() && argv[i] != "--"; ++i) {
    const std::string_view word = argv[i];
    if (word == "-C" && i + 1 < argv.size()) {
      route.directories.emplace_back(argv[++i]);
    } else if (word.starts_with("-C")) {
      route.directories.push_back(word.substr(2));
    } else if (word == "--actor" || word == "--data-dir") {
      ++i;
    } else if (second_word.empty() && !word.starts_with('-')) {
      (first_word.empty() ? first_word : second_word) = word;
    }
    route.direct |= word == "--help" || word == "-h" || word == "--version" || word == "--no-daemon";
    route.json |= word == "--json";
  }
  const std::string_view topic = first_word == "help" ? second_word : first_word;
  const auto* extension = std::ranges::find(kExtensions, topic, &Extension::first_word);
  if (extension != kExtensions.end()) route.program = extension->program;
  route.direct |= first_word.empty() || extension != kExtensions.end() ||
                  std::ranges::count(kDirectCommands, first_word) > 0;
  return route;
}

}  // namespace grite
