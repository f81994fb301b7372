#include "tests/support/processes.h"

#include <fstream>

#include "tests/support/child.h"

namespace grite::test {

Path proc_of(pid_t pid) {
  return Path("/proc") / std::to_string(pid);
}

bool has_ended(pid_t pid) {
  std::error_code fault;
  return std::filesystem::read_symlink(proc_of(pid) / "exe", fault).empty();
}

void wait_for_end(pid_t pid) {
  wait_until("the end of process " + std::to_string(pid), [&] { return has_ended(pid); });
}

std::vector<pid_t> processes_with(std::string_view text) {
  std::vector<pid_t> pids;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const std::string name = entry.path().filename();
    if (name.find_first_not_of("0123456789") != std::string::npos) continue;
    std::string line;
    std::getline(std::ifstream(entry.path() / "cmdline"), line);
    if (line.find(text) != std::string::npos) pids.push_back(std::stoi(name));
  }
  return pids;
}

}  // namespace grite::test
