#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "grite/os/fd.h"

namespace grite {

/// A file by which others can tell, from any pid namespace, that its maker is still at work: it is locked
/// until this is destroyed or its process dies. The file itself stays. Failures throw Error.
class HeldFile {
 public:
  /// It appears whole and already held. Its folder is made if need be. With `sync` it survives a power cut.
  HeldFile(std::filesystem::path path, std::string_view text, bool sync);
  HeldFile(const HeldFile&) = delete;
  HeldFile& operator=(const HeldFile&) = delete;
  ~HeldFile();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Fd file_;
};

bool is_held(const std::filesystem::path& path);

/// The sorted names in `folder` that have no dot, as a file that is still being made has. None if there is no
/// such folder, which costs one system call.
std::vector<std::string> finished_names(const std::filesystem::path& folder);

/// Removes the file, and its folder too if that is then empty. It never fails.
void remove_with_folder(const std::filesystem::path& path);

}  // namespace grite
