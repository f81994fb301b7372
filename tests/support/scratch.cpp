#include "tests/support/scratch.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace grite::test {

namespace fs = std::filesystem;

namespace {

void kill_daemons_under(const Path& folder) {
  std::error_code fault;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, fault);
  for (; !fault && entry != fs::recursive_directory_iterator(); entry.increment(fault)) {
    const Path name = entry->path().filename();
    if (name == "objects" || name == "refs") entry.disable_recursion_pending();
    if (name != "daemon.pid") continue;
    const Path grite_dir = entry->path().parent_path();
    const pid_t pid = daemon_in(grite_dir);
    if (pid == 0 || kill(pid, SIGKILL) != 0) continue;
    while (daemon_in(grite_dir) == pid) usleep(200);
  }
}

}  // namespace

pid_t daemon_in(const Path& grite_dir) {
  const int fd = open((grite_dir / "daemon.pid").c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return 0;
  struct flock holder {
    .l_type = F_WRLCK
  };
  const bool is_held = fcntl(fd, F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
  close(fd);
  return is_held ? holder.l_pid : 0;
}

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "grite-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  path_ = fs::canonical(pattern);
}

Scratch::~Scratch() {
  kill_daemons_under(path_);
  if (std::getenv("KEEP_SCRATCH") != nullptr) {
    fmt::print(stderr, "kept {}\n", path_.string());
    return;
  }
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_file(const Path& file) {
  const std::ifstream in(file, std::ios::binary);
  if (!in) throw std::runtime_error("cannot read " + file.string());
  std::ostringstream text;
  text << in.rdbuf();
  return text.str();
}

void write_file(const Path& file, std::string_view text) {
  fs::create_directories(file.parent_path());
  std::ofstream out(file, std::ios::binary);
  if (!(out << text << std::flush)) throw std::runtime_error("cannot write " + file.string());
}

void write_script(const Path& file, std::string_view body) {
  write_file(file, fmt::format("#!/bin/sh\n{}\n", body));
  fs::permissions(file, fs::perms::owner_all);
}

}  // namespace grite::test
