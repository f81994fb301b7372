#include "tests/support/environment.h"

#include <unistd.h>

#include <cstdlib>
#include <string>
#include <vector>

namespace grite::test {
namespace {

constexpr std::string_view kGitConfig = R"([user]
  name = Test
  email = test@example.invalid
[init]
  defaultBranch = main
[grite]
  syncInterval = off
)";

bool is_personal(std::string_view name) {
  if (name == "GRITE_NO_DAEMON") return false;
  return name.starts_with("GIT_") || name.starts_with("GRITE_") || name.starts_with("XDG_") ||
         name == "NO_COLOR" || name == "COLUMNS";
}

void unset_personal_variables() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    names.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) {
    if (is_personal(name)) unsetenv(name.c_str());
  }
}

struct Home {
  Home() {
    unset_personal_variables();
    write_file(folder / ".gitconfig", kGitConfig);
    setenv("HOME", folder.path().c_str(), 1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    setenv("GIT_CEILING_DIRECTORIES", folder.path().parent_path().c_str(), 1);
    setenv("LC_ALL", "C.UTF-8", 1);
  }

  Scratch folder;
};

}  // namespace

void isolate_environment() {
  static const Home home;
}

Path grite_program() {
  return Path(GRITE_BIN_DIR) / "grite";
}

std::string path_with(const Path& folder) {
  return folder.string() + ":" + std::getenv("PATH");
}

Path source_file(std::string_view name) {
  return Path(GRITE_SOURCE_DIR) / name;
}

std::optional<Path> shared_data(std::string_view name) {
  Path file = source_file("../shared/data") / name;
  if (!std::filesystem::exists(file)) return std::nullopt;
  return file;
}

}  // namespace grite::test
