#include "grite/client/rendezvous.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "grite/os/file.h"

namespace grite {
namespace {

/// The lock is held without a socket only while a daemon is being started or is leaving.
constexpr int kLooksForSocket = 20;
constexpr useconds_t kBetweenLooks = 500;

/// The socket's name. One that is too long goes through a descriptor of its folder.
class SocketAddress {
 public:
  explicit SocketAddress(const std::filesystem::path& path) {
    std::string name = path;
    if (name.size() >= sizeof address_.sun_path) {
      folder_.reset(::open(path.parent_path().c_str(), O_PATH | O_CLOEXEC));
      name = "/proc/self/fd/" + std::to_string(folder_.get()) + '/' + path.filename().native();
    }
    name.copy(address_.sun_path, sizeof address_.sun_path - 1);
  }

  const char* name() const { return address_.sun_path; }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address_); }

 private:
  Fd folder_;
  sockaddr_un address_{.sun_family = AF_UNIX};
};

Fd unix_socket() {
  return Fd(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
}

/// `vacant` is set if the failure is that nobody listens.
Fd connect_at(const std::filesystem::path& path, bool& vacant) {
  const SocketAddress address(path);
  Fd socket = unix_socket();
  const bool connected = socket && ::connect(socket.get(), address.get(), sizeof(sockaddr_un)) == 0;
  vacant = !connected && (errno == ENOENT || errno == ECONNREFUSED);
  return connected && peer_is_own_user(socket.get()) ? std::move(socket) : Fd();
}

std::string descriptors_of(pid_t pid) {
  return "/proc/" + std::to_string(pid) + "/fd/";
}

/// Empty unless the daemon's socket is hidden.
std::string hidden_address(const std::filesystem::path& grite_dir) {
  const Fd file(::open((grite_dir / kDaemonSocket).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  std::array<char, 64> text{};
  const ssize_t size = file ? ::read(file.get(), text.data(), text.size()) : 0;
  return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

Fd dial(const std::filesystem::path& grite_dir, bool& vacant) {
  if (Fd socket = connect_at(grite_dir / kDaemonSocket, vacant); !vacant) return socket;
  const std::string address = hidden_address(grite_dir);
  // A copy of the clone has the address too, but not the lock that names the daemon.
  const auto pid = address.empty() ? std::nullopt : daemon_pid(grite_dir);
  if (!pid) return {};
  if (address.starts_with(descriptors_of(*pid))) return connect_at(address, vacant);
  // It runs in another pid namespace, and would not serve this process.
  vacant = false;
  return {};
}

Fd listen_at(const std::filesystem::path& path) {
  const SocketAddress address(path);
  Fd socket = unix_socket();
  ::unlink(address.name());
  // Linux gives the file the mode that the socket has when it is bound.
  const bool listens = socket && ::fchmod(socket.get(), S_IRUSR | S_IWUSR) == 0 &&
                       ::bind(socket.get(), address.get(), sizeof(sockaddr_un)) == 0 &&
                       ::listen(socket.get(), SOMAXCONN) == 0;
  return listens ? std::move(socket) : Fd();
}

/// Whether this system lets clients connect to a socket that has no name but a descriptor of this process.
bool nameless_socket_answers(const std::filesystem::path& grite_dir) {
  const std::filesystem::path trial = grite_dir / "daemon.trial";
  const Fd listener = listen_at(trial);
  const Fd held(::open(trial.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  bool vacant = false;
  return ::unlink(trial.c_str()) == 0 && ::prctl(PR_GET_DUMPABLE, 0, 0, 0, 0) == 1 &&
         connect_at(descriptors_of(::getpid()) + std::to_string(held.get()), vacant);
}

Fd open_daemon_lock(const std::filesystem::path& grite_dir) {
  try {
    make_directories(grite_dir);
    return open_file(grite_dir / kDaemonLock, O_RDWR | O_CREAT | O_NOFOLLOW);
  } catch (const Error&) {
    return {};
  }
}

DaemonContact launch_daemon(const std::filesystem::path& grite_dir, const Program& core, const Fd& lock) {
  const Fd listener = listen_at(grite_dir / kDaemonSocket);
  if (!listener) return {};
  Fd socket = connect_to_daemon(grite_dir);
  if (socket) {
    start_detached(core, {std::string(kDaemonRole), grite_dir.native()},
                   std::array{lock.get(), listener.get()});
  }
  return {std::move(socket), true};
}

}  // namespace

DaemonContact reach_daemon(const std::filesystem::path& grite_dir, const Program& core) {
  Fd lock;
  for (int look = 0; look < kLooksForSocket; ++look) {
    bool vacant = false;
    if (Fd socket = dial(grite_dir, vacant); !vacant) return {std::move(socket)};
    if (!lock) lock = open_daemon_lock(grite_dir);
    if (!lock) break;
    if (::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return launch_daemon(grite_dir, core, lock);
    if (errno != EWOULDBLOCK) break;
    ::usleep(kBetweenLooks);
  }
  return {};
}

Fd connect_to_daemon(const std::filesystem::path& grite_dir) {
  bool vacant = false;
  return dial(grite_dir, vacant);
}

Fd hide_socket(const std::filesystem::path& grite_dir) {
  if (!nameless_socket_answers(grite_dir)) return {};
  try {
    Fd held = open_file(grite_dir / kDaemonSocket, O_PATH | O_NOFOLLOW);
    replace_file(grite_dir / kDaemonSocket, descriptors_of(::getpid()) + std::to_string(held.get()),
                 {.mode = 0600});
    return held;
  } catch (const Error&) {
    return {};
  }
}

std::string daemon_address(const std::filesystem::path& grite_dir) {
  const std::string hidden = hidden_address(grite_dir);
  return hidden.starts_with("/proc/") ? hidden : (grite_dir / kDaemonSocket).native();
}

bool peer_is_own_user(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ::geteuid();
}

std::optional<pid_t> daemon_pid(const std::filesystem::path& grite_dir) {
  const Fd file(::open((grite_dir / kDaemonPid).c_str(), O_RDONLY | O_CLOEXEC));
  struct flock holder {
    .l_type = F_WRLCK
  };
  if (!file || ::fcntl(file.get(), F_GETLK, &holder) != 0 || holder.l_type == F_UNLCK) return std::nullopt;
  return holder.l_pid;
}

}  // namespace grite
