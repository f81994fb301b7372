#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace grite {

/// The little that the client must know of a command line. It is a guess, since the client does not know
/// which options take a value. A wrong one only costs time: the daemon sends back what is not for its clone.
struct Route {
  /// The sibling program that runs it.
  std::string_view program;
  /// It needs no daemon, or names a file that is another in each process, such as /dev/fd/3.
  bool direct = false;
  bool json = false;
  /// The values of -C.
  std::vector<std::string_view> directories;
};

/// The result points into `argv`, which is without the program's name.
Route route_of(std::span<const std::string> argv);

}  // namespace grite
