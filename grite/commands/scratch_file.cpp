#include "grite/commands/scratch_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "grite/os/file.h"

namespace grite {
namespace {

struct PrivateFolder {
  PrivateFolder() {
    if (::mkdir(path.c_str(), 0700) != 0) throw file_error("create", path, errno);
  }
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::filesystem::path path =
      std::filesystem::absolute(temporary_name(std::filesystem::temp_directory_path() / "grite"));
};

/// The file is gone once it is closed, also if a closed pipe kills this process.
Fd made_file(const std::function<void(const std::filesystem::path&)>& make) {
  const PrivateFolder folder;
  make(folder.path / "export");
  return open_file(folder.path / "export", O_RDONLY);
}

}  // namespace

void write_by_way_of_file(Output& output, const std::function<void(const std::filesystem::path&)>& make) {
  const Fd file = made_file(make);
  std::vector<char> chunk(std::size_t{1} << 20);
  while (const ssize_t count = ::read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0) throw file_error("read", "the export", errno);
    output.write({chunk.data(), static_cast<std::size_t>(count)});
  }
}

}  // namespace grite
