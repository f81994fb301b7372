#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/id.h"
#include "grite/os/environment.h"

namespace grite {

enum class Channel : std::uint8_t { out, err };

/// A caller's standard streams. One command uses it, from one thread. Failures throw Error.
class Console {
 public:
  virtual ~Console() = default;

  virtual void write(Channel channel, std::string_view text) = 0;
  /// Reads some of standard input, and returns how much: 0 at its end.
  virtual std::size_t read(std::span<char> buffer) = 0;
  virtual bool is_terminal(Channel channel) = 0;
  /// The columns of the terminal on standard output, or 0 if there is none.
  virtual std::size_t width() = 0;
};

/// All that a command may know of its caller. The process that runs it may be serving others too.
struct Invocation {
  /// Without the program's name.
  std::vector<std::string> argv;
  /// Absolute.
  std::filesystem::path cwd;
  Environment env;
  Console& console;
  /// Absent: a random one.
  std::optional<RequestId> request;
  /// An earlier try with this `request` may have been served.
  bool retry = false;
  /// The process that the user started, and its parent.
  pid_t pid = 0;
  pid_t parent_pid = 0;
  /// The command runs in the daemon, not in that process.
  bool in_daemon = false;
};

}  // namespace grite
