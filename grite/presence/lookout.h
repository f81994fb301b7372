#pragma once

#include <future>

#include "grite/os/folder_watch.h"
#include "grite/presence/site.h"

namespace grite {

/// Where a file is replaced whenever the log grows.
std::filesystem::path log_head_folder(const std::filesystem::path& grite_dir);

/// Sleeps until the log may have grown. In a joined clone it fetches meanwhile, on another thread: every few
/// seconds among all the clone's lookouts, and less often while the remote fails.
class Lookout {
 public:
  /// A change in one of `folders` wakes it too.
  Lookout(Site site, Caller caller, std::vector<std::filesystem::path> folders = {});

  /// For a second at most, and less if `until` comes or one of `others` is ready.
  /// Throws Error if the clone has been deleted.
  void wait(std::optional<Timestamp> until = {}, std::vector<pollfd> others = {});

  /// Why the last fetch failed. Empty if it did not.
  const std::string& trouble() const { return trouble_; }

 private:
  void keep_fetching();

  Site site_;
  Caller caller_;
  FolderWatch watch_;
  std::string trouble_;
  Duration pause_;
  Timestamp next_fetch_;
  std::future<void> fetching_;
};

}  // namespace grite
