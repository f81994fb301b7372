#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

#include "grite/client/programs.h"
#include "grite/os/fd.h"

// How clients and the daemon find each other, by three files in the grite directory.

namespace grite {

/// Whoever holds its flock serves, and alone may replace the socket.
constexpr const char* kDaemonLock = "daemon.flock";
/// The socket, or once the daemon has hidden that, a plain file that holds its address.
constexpr const char* kDaemonSocket = "daemon.sock";
/// The daemon holds a record lock on it, so the kernel can name the daemon, and never a process that is gone.
constexpr const char* kDaemonPid = "daemon.pid";

struct DaemonContact {
  /// None if no daemon can be had.
  Fd socket;
  /// This call started the daemon.
  bool started = false;
};

/// Connects to this user's daemon, and starts it if nobody serves. The starter binds the socket and hands it
/// over, so nobody waits for a daemon to come up, and one that fails to is a closed connection.
DaemonContact reach_daemon(const std::filesystem::path& grite_dir, const Program& core);

/// The same, but it starts none.
Fd connect_to_daemon(const std::filesystem::path& grite_dir);

/// For the daemon, once it has locked its pid file. Replaces the socket's name with a plain file, since tools
/// that copy a repository fail at a socket. Clients then reach it through /proc and the descriptor that is
/// returned, which must stay open. Where that would not work it changes nothing, and returns none.
Fd hide_socket(const std::filesystem::path& grite_dir);

/// The path at which a running daemon's socket is.
std::string daemon_address(const std::filesystem::path& grite_dir);

bool peer_is_own_user(int socket);

/// Nothing if none runs. 0 if it runs in a pid namespace that this process cannot see into.
std::optional<pid_t> daemon_pid(const std::filesystem::path& grite_dir);

}  // namespace grite
