#include "grite/host/work_tree.h"

#include <cerrno>
#include <cstdlib>

#include "grite/base/text.h"
#include "grite/host/git.h"
#include "grite/os/file.h"
#include "grite/os/git_environment.h"

namespace grite {
namespace {

/// A copy of the worktree's index, and an object directory that borrows from the repository's.
class StagingArea {
 public:
  StagingArea(const Repository& repository, const Environment& env)
      : repository_(repository), env_(without_repository(env)) {
    const std::string temporary = env.get("TMPDIR");
    std::string name = (temporary.starts_with('/') ? temporary : "/tmp") + "/grite-tree-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) throw file_error("create", name, errno);
    dir_ = name;
    env_.set("GIT_INDEX_FILE", (dir_ / "index").native());
    env_.set("GIT_OBJECT_DIRECTORY", dir_.native());
  }
  StagingArea(const StagingArea&) = delete;
  StagingArea& operator=(const StagingArea&) = delete;
  ~StagingArea() {
    std::error_code ignored;
    std::filesystem::remove_all(dir_, ignored);
  }

  void fill() const {
    std::filesystem::create_directory(dir_ / "info");
    replace_file(dir_ / "info/alternates", (repository_.common_dir / "objects").string() + "\n");
    const std::filesystem::path index = repository_.git_dir / "index";
    std::error_code missing;
    const auto written = std::filesystem::last_write_time(index, missing);
    if (missing) return;
    replace_file(dir_ / "index", read_file(index));
    // git trusts the size and time of only those files that are older than the index.
    std::filesystem::last_write_time(dir_ / "index", written);
  }

  ProcessResult run(std::vector<std::string> args) const {
    for (const char* setting : {"core.splitIndex=false", "core.fsmonitor=false", "core.hooksPath=/dev/null",
                                "core.safecrlf=false"}) {
      args.insert(args.begin(), {"-c", setting});
    }
    return git(repository_, env_, std::move(args));
  }

 private:
  const Repository& repository_;
  Environment env_;
  std::filesystem::path dir_;
};

}  // namespace

std::string tree_of_files(const Repository& repository, const Environment& env) {
  const StagingArea area(repository, env);
  area.fill();
  ProcessResult result = area.run({"add", "--all"});
  if (result.ok()) result = area.run({"write-tree"});
  if (!result.ok()) throw Error(Exit::environment, to_utf8(trim(result.err)));
  return std::string(trim(result.out));
}

}  // namespace grite
