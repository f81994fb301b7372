#include "grite/log/maintenance.h"

#include "grite/base/text.h"
#include "grite/log/git_store.h"
#include "grite/log/store_git.h"
#include "grite/os/file.h"
#include "grite/os/file_lock.h"

namespace grite {
namespace {

/// Loose objects spread evenly over 256 folders, so this many in one stands for about 2,000.
constexpr int kLooseInOneFolder = 8;
constexpr int kMostPacks = 24;

int count_files(const std::filesystem::path& dir, std::string_view extension) {
  std::error_code ignored;
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(dir, ignored)) {
    if (entry.path().extension() == extension) ++count;
  }
  return count;
}

/// What `git fsck` says of an object that is intact but ill-formed. A peer wrote it so, and it is kept.
bool is_about_form(std::string_view line) {
  return line.starts_with("error in ") || line.starts_with("warning in ");
}

}  // namespace

bool needs_repack(const std::filesystem::path& grite_dir) {
  const std::filesystem::path objects = store_path(grite_dir) / "objects";
  return count_files(objects / "17", "") >= kLooseInOneFolder ||
         count_files(objects / "pack", ".pack") > kMostPacks;
}

bool repack(const std::filesystem::path& grite_dir, const Environment& env) {
  const auto lock = FileLock::try_acquire(grite_dir / "repack.flock");
  if (!lock) return false;
  // A geometric repack takes in loose objects whether or not a ref reaches them, so a pending commit is kept.
  // Signatures leave deltas little to save, and reading deltas costs libgit2 a cache for each pack.
  const ProcessResult result = git_in_store(
      grite_dir, env,
      {"git", "repack", "--geometric=2", "-d", "-n", "-q", "--window=0", "--no-write-bitmap-index"});
  if (!result.ok()) {
    throw Error(Exit::environment, "cannot repack the store: " + to_utf8(trim(result.err)),
                "check the free disk space and that git is 2.32 or later, then run `grite doctor`");
  }
  sync_path(store_path(grite_dir) / "objects/pack");
  return true;
}

std::vector<std::string> fsck(const std::filesystem::path& grite_dir, const Environment& env) {
  // A repack would move objects while they are being checked.
  const FileLock lock = FileLock::acquire(grite_dir / "repack.flock");
  const ProcessResult result =
      git_in_store(grite_dir, env, {"git", "fsck", "--no-dangling", "--no-progress"});
  if (result.ok()) return {};
  const std::string report = to_utf8(result.err + result.out);
  std::vector<std::string> problems;
  bool ill_formed = false;
  for (const std::string_view line : split(report, '\n')) {
    ill_formed |= is_about_form(line);
    if (!line.starts_with("notice:") && !is_about_form(line)) problems.emplace_back(trim(line));
  }
  constexpr int kFirstFatalStatus = 128;
  if (problems.empty() && (!ill_formed || result.status >= kFirstFatalStatus))
    problems.push_back("git fsck ended with status " + std::to_string(result.status));
  return problems;
}

}  // namespace grite
