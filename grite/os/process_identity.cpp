#include "grite/os/process_identity.h"

#include <fmt/format.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "grite/base/text.h"
#include "grite/os/file.h"

namespace grite {
namespace {

/// Empty if it cannot be read, as when its process ends meanwhile.
std::string system_text(const std::string& path) {
  try {
    return std::string(trim(read_file_if_exists(path).value_or("")));
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

std::string pid_space() {
  std::error_code fault;
  if (std::filesystem::read_symlink("/proc/self", fault) != std::to_string(::getpid())) return "";
  return fmt::format("{} {}", system_text("/etc/machine-id"), stamp_file("/proc/self/ns/pid").inode);
}

std::optional<ProcessIdentity> identify_process(pid_t pid) {
  // Of proc(5)'s fields, counted from the one after the name, which may itself hold spaces and brackets.
  constexpr std::size_t kState = 0;
  constexpr std::size_t kThreads = 17;
  constexpr std::size_t kStarted = 19;
  const std::string stat = system_text(fmt::format("/proc/{}/stat", pid));
  const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
  if (fields.size() <= kStarted) return std::nullopt;
  // A process whose first thread has ended shows as a zombie while its others run on.
  const bool has_others = fields[kThreads] != "0" && fields[kThreads] != "1";
  if ((fields[kState] == "Z" || fields[kState] == "X") && !has_others) return std::nullopt;
  return ProcessIdentity{pid, std::string(fields[kStarted]), system_text("/proc/sys/kernel/random/boot_id")};
}

bool is_shell(pid_t pid) {
  constexpr auto kShells = std::to_array<std::string_view>(
      {"sh", "ash", "bash", "dash", "fish", "ksh", "mksh", "csh", "tcsh", "zsh"});
  return std::ranges::count(kShells, system_text(fmt::format("/proc/{}/comm", pid))) > 0;
}

Fd open_exit_fd(pid_t pid) {
  return Fd(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
}

}  // namespace grite
