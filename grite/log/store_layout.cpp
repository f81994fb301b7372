#include "grite/log/store_layout.h"

#include <cerrno>

#include "grite/log/git_store.h"
#include "grite/log/object_database.h"

namespace grite {
namespace {

/// For the git commands that run in the store. Nothing may be pruned, and what they write must be durable.
constexpr std::string_view kStoreConfig = R"([core]
	repositoryformatversion = 0
	bare = true
	logAllRefUpdates = false
	hooksPath = /dev/null
	fsync = all
	fsyncMethod = batch
	commitGraph = false
	multiPackIndex = false
[gc]
	auto = 0
	pruneExpire = never
[maintenance]
	auto = false
)";

std::string head_text() {
  return "ref: " + std::string(kHeadRef) + "\n";
}

}  // namespace

void create_store(const std::filesystem::path& store) {
  const std::filesystem::path aside = store.string() + ".new";
  std::error_code ignored;
  std::filesystem::remove_all(aside, ignored);
  make_directories(aside / "refs/heads");
  complete_layout(aside);
  ObjectDatabase(aside / "objects").write_empty_tree();
  if (::rename(aside.c_str(), store.c_str()) != 0) throw file_error("create", store, errno);
  sync_path(store.parent_path());
}

std::vector<std::filesystem::path> layout_faults(const std::filesystem::path& store) {
  std::vector<std::filesystem::path> faults;
  std::error_code ignored;
  for (const char* dir : {"objects/pack", "refs"}) {
    if (!std::filesystem::is_directory(store / dir, ignored)) faults.push_back(store / dir);
  }
  // Only its two ends are looked at, so that a user may add settings.
  const std::string config = read_file_if_exists(store / "config").value_or("");
  if (config.find("[core]\n") == std::string::npos || config.find("\tauto = false\n") == std::string::npos)
    faults.push_back(store / "config");
  if (read_file_if_exists(store / "HEAD") != head_text()) faults.push_back(store / "HEAD");
  return faults;
}

void complete_layout(const std::filesystem::path& store) {
  for (const std::filesystem::path& fault : layout_faults(store)) {
    if (fault.filename() == "config") {
      replace_file(fault, kStoreConfig, {.sync = true});
    } else if (fault.filename() == "HEAD") {
      replace_file(fault, head_text(), {.sync = true});
    } else {
      make_directories(fault);
    }
  }
}

}  // namespace grite
