#include "grite/os/folder_watch.h"

#include <sys/inotify.h>

#include <algorithm>
#include <array>

namespace grite {

FolderWatch::FolderWatch(std::vector<std::filesystem::path> folders)
    : folders_(std::move(folders)), inotify_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  watch_all();
}

bool FolderWatch::watch_all() {
  constexpr std::uint32_t kChanges = IN_CLOSE_WRITE | IN_MOVED_TO | IN_DELETE | IN_DELETE_SELF;
  const auto watch = [&](const std::filesystem::path& folder) {
    return ::inotify_add_watch(inotify_.get(), folder.c_str(), kChanges) >= 0;
  };
  return std::ranges::count_if(folders_, watch) == std::ssize(folders_);
}

void FolderWatch::wait(Duration at_most, std::vector<pollfd> others) {
  constexpr Duration kUnwatched{50};
  const Duration longest = watch_all() ? Duration(std::chrono::hours{1}) : kUnwatched;
  others.push_back({inotify_.get(), POLLIN, 0});
  ::poll(others.data(), others.size(), static_cast<int>(std::clamp(at_most, Duration{}, longest).count()));
  std::array<char, 4096> changes{};
  while (::read(inotify_.get(), changes.data(), changes.size()) > 0) continue;
}

}  // namespace grite
