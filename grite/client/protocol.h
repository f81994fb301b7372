#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/id.h"
#include "grite/os/environment.h"
#include "grite/os/fd.h"

// What a client and a daemon say to each other. A frame is a kind, a length of four bytes, and that many
// bytes. Different builds meet here, so the frames `hello`, `stop`, `own_process` and `again` keep their
// numbers, and a hello always starts with its Build.

namespace grite {

enum class FrameKind : std::uint8_t {
  hello = 0xC1,  ///< From the client: a Hello.
  stop,          ///< From the client: finish what is under way, and exit.
  own_process,   ///< Nothing was done. Run the command without the daemon.
  again,         ///< Nothing was done. This daemon has made way for another.
  out,
  err,
  want_input,  ///< The client answers with `input`.
  input,       ///< Some of standard input: none at its end.
  exit,        ///< One byte, the exit code.
};

/// Twice what Linux lets a program's arguments and variables take by default.
constexpr std::size_t kLargestFrame = std::size_t{4} << 20;

struct Frame {
  FrameKind kind;
  std::string_view payload;
};

/// One end of a connection. One thread at a time.
class FrameSocket {
 public:
  explicit FrameSocket(Fd socket) : socket_(std::move(socket)) {}

  int fd() const { return socket_.get(); }

  /// Keeps a frame for the next `send`.
  void queue(FrameKind kind, std::string_view payload = {});
  std::size_t queued() const { return outgoing_.size(); }
  void drop_queued() { outgoing_.clear(); }
  /// False if the other end has gone.
  bool send();

  /// Waits for a frame, which lasts until the next call. Nothing if the other end has gone, has let the
  /// socket's time limit pass, or has sent what is no frame.
  std::optional<Frame> receive();

 private:
  bool fill(std::size_t size);

  Fd socket_;
  std::string outgoing_;
  std::string incoming_;
  std::size_t taken_ = 0;
};

/// Tells one grite-core from another.
struct Build {
  std::int64_t modified_ns = 0;
  std::int64_t size = 0;

  friend bool operator==(const Build&, const Build&) = default;
};

/// A command line, and all that the daemon must know to run it as its caller would.
struct Hello {
  struct Facts {
    Build build;
    RequestId request;
    pid_t pid = 0;
    pid_t parent_pid = 0;
    std::uint32_t width = 0;
    std::uint8_t retry = 0;
    std::uint8_t out_is_terminal = 0;
    std::uint8_t err_is_terminal = 0;
    std::uint8_t padding = 0;
  };

  Facts facts;
  /// As `confinement` gives it.
  std::string confinement;
  std::string cwd;
  /// Where the client found the repository: its root, its common directory, and grite's folder.
  std::string root;
  std::string common_dir;
  std::string grite_dir;
  std::vector<std::string> argv;
  Environment env;
};

std::string encode_hello(const Hello& hello);
/// The sender's build, which can be read whatever that build is.
std::optional<Build> build_in_hello(std::string_view payload);
/// Nothing if it is malformed.
std::optional<Hello> decode_hello(std::string_view payload);

}  // namespace grite
