#include "harness/judge/snapshot.h"

#include <cerrno>
#include <cstdlib>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "harness/cli/git.h"

namespace grite::harness {
namespace {

std::filesystem::path git_path(const Workplace& place, const std::string& name) {
  return place.dir() / place.git_line({"rev-parse", "--git-path", name});
}

}  // namespace

Snapshot::Folder::Folder(const Environment& env) {
  const std::string temporary = env.get("TMPDIR");
  std::string name = (temporary.starts_with('/') ? temporary : "/tmp") + "/grite-judge-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw file_error("create", name, errno);
  path = std::filesystem::canonical(name);
}

Snapshot::Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

Snapshot::Snapshot(const Workplace& source, const std::string& tree)
    : folder_(source.env()), place_(literal(source).in(folder_.path)) {
  place_.git({"init", "--quiet",
              "--template=", tree.size() == 64 ? "--object-format=sha256" : "--object-format=sha1"});
  const std::filesystem::path objects = std::filesystem::absolute(git_path(source, "objects"));
  replace_file(dir() / ".git/objects/info/alternates", objects.string() + "\n");
  if (const auto shallow = read_file_if_exists(objects.parent_path() / "shallow"))
    replace_file(dir() / ".git/shallow", *shallow);
  place_.git({"read-tree", tree});
}

SpareIndex::SpareIndex(const Workplace& place, const std::string& tree)
    : file_(temporary_name(std::filesystem::absolute(git_path(place, "grite-index")))),
      place_(literal(place)
                 .in(place.dir() / std::string(trim(place.try_git({"rev-parse", "--show-cdup"}).out)))
                 .with("GIT_INDEX_FILE", file_.native())) {
  git({"read-tree", tree});
}

SpareIndex::~SpareIndex() {
  std::error_code ignored;
  std::filesystem::remove(file_, ignored);
}

std::string SpareIndex::git(Words arguments, std::string input) const {
  for (const char* setting :
       {"core.splitIndex=false", "core.fsmonitor=false", "core.ignoreStat=false", "core.hooksPath=/dev/null"})
    arguments.insert(arguments.begin(), {"-c", setting});
  return place_.git(arguments, std::move(input));
}

}  // namespace grite::harness
