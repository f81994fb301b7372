#include "grite/client/rendezvous.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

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
  explicit SocketAddress(const std::filesystem::path& grite_dir) {
    std::string name = grite_dir.native() + '/' + kDaemonSocket;
    if (name.size() >= sizeof address_.sun_path) {
      folder_.reset(::open(grite_dir.c_str(), O_PATH | O_CLOEXEC));
      name = "/proc/self/fd/" + std::to_string(folder_.get()) + '/' + kDaemonSocket;
    }
    name.copy(address_.sun_path, name.size());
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
Fd dial(const std::filesystem::path& grite_dir, bool& vacant) {
  const SocketAddress address(grite_dir);
  Fd socket = unix_socket();
  const bool connected = socket && ::connect(socket.get(), address.get(), sizeof(sockaddr_un)) == 0;
  vacant = !connected && (errno == ENOENT || errno == ECONNREFUSED);
  return connected && peer_is_own_user(socket.get()) ? std::move(socket) : Fd();
}

Fd listen_in(const std::filesystem::path& grite_dir) {
  const SocketAddress address(grite_dir);
  Fd socket = unix_socket();
  ::unlink(address.name());
  // Linux gives the file the mode that the socket has when it is bound.
  const bool listens = socket && ::fchmod(socket.get(), S_IRUSR | S_IWUSR) == 0 &&
                       ::bind(socket.get(), address.get(), sizeof(sockaddr_un)) == 0 &&
                       ::listen(socket.get(), SOMAXCONN) == 0;
  return listens ? std::move(socket) : Fd();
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
  const Fd listener = listen_in(grite_dir);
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
