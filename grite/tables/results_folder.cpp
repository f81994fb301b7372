#include "grite/tables/results_folder.h"

#include <unistd.h>

#include <cerrno>

#include "grite/os/file.h"

namespace grite {

ResultsFolder::ResultsFolder(const Context& context) {
  if (!context.args().has("--out")) return;
  dir_ = context.cwd() / context.args().get("--out");
  try {
    make_directories(*dir_);
    if (::access((*dir_ / ".").c_str(), W_OK) != 0) throw file_error("write to", *dir_, errno);
  } catch (const Error& error) {
    throw Error(Exit::bad_input, error.what(), "give --out a folder that you may write to");
  }
}

void ResultsFolder::write(const std::filesystem::path& name, std::string_view text) const {
  if (!dir_) return;
  const std::filesystem::path file = *dir_ / name;
  make_directories(file.parent_path());
  replace_file(file, text);
}

}  // namespace grite
