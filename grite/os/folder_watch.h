#pragma once

#include <poll.h>

#include <filesystem>
#include <vector>

#include "grite/base/time.h"
#include "grite/os/fd.h"

namespace grite {

/// Sleeps until a file in one of some folders is written, replaced or removed. Where the kernel will not
/// watch them, it wakes often instead. It may always wake early, so the caller looks for itself.
class FolderWatch {
 public:
  /// A change from now on ends the next `wait`. The folders may come and go.
  explicit FolderWatch(std::vector<std::filesystem::path> folders);

  /// It also ends when one of `others` is ready.
  void wait(Duration at_most, std::vector<pollfd> others = {});

 private:
  /// Returns whether all the folders are watched.
  bool watch_all();

  std::vector<std::filesystem::path> folders_;
  Fd inotify_;
};

}  // namespace grite
