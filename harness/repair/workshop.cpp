#include "harness/repair/workshop.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "grite/remote/git_connection.h"

namespace grite::harness {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFolderPrefix = "grite-repair-";

FileLock lock_run(const fs::path& record) {
  make_directories(record.parent_path());
  if (auto lock = FileLock::try_acquire(record.native() + ".lock")) return *std::move(lock);
  throw Error(Exit::conflict, "a run on this branch is already under way in this clone",
              "wait for it, or name another branch with --branch");
}

fs::path make_run_folder(const Environment& env) {
  const fs::path chosen = env.get("TMPDIR");
  std::string name = (chosen.is_absolute() ? chosen : "/tmp") / fmt::format("{}XXXXXX", kFolderPrefix);
  if (::mkdtemp(name.data()) == nullptr) throw file_error("create", name, errno);
  return fs::canonical(name);
}

/// An agent may have left folders that cannot be written.
void remove_folder(const fs::path& folder) {
  std::error_code fault;
  fs::remove_all(folder, fault);
  if (!fault) return;
  for (fs::recursive_directory_iterator entry(folder, fault), end; entry != end; entry.increment(fault)) {
    if (fs::is_directory(entry->symlink_status(fault)))
      fs::permissions(entry->path(), fs::perms::owner_all, fs::perm_options::add, fault);
  }
  fs::remove_all(folder, fault);
}

/// A relative path is one from the user's root.
std::string from_anywhere(const std::string& url, const fs::path& root) {
  std::error_code ignored;
  return fs::is_directory(root / url, ignored) ? (root / url).lexically_normal().string() : url;
}

/// What an agent needs to check, to commit and to reach a remote.
bool is_inherited(const ConfigEntry& entry) {
  return std::ranges::any_of(std::array{"check.", "grite.", "user.", "credential.", "http.", "url.",
                                        "filter.", "core.sshcommand", "core.autocrlf", "core.eol"},
                             [&](const char* start) { return entry.key.starts_with(start); });
}

}  // namespace

Workshop::Workshop(Context& context, Workplace repository, const std::string& name)
    : context_(context),
      repository_(std::move(repository)),
      record_(context.repository().grite_dir / "repair" / name),
      lock_(lock_run(record_)),
      folder_(read_file_if_exists(record_).value_or("")) {
  if (folder_.is_absolute() && folder_.filename().native().starts_with(kFolderPrefix)) clear_away();
  folder_ = make_run_folder(repository_.env());
  replace_file(record_, folder_.native(), {.sync = true});
}

Workshop::~Workshop() {
  try {
    clear_away();
  } catch (const std::exception& error) {
    context_.warn(
        fmt::format("{} is left for the next run to clear away: {}", folder_.string(), error.what()));
  }
}

Workplace Workshop::worktree(const std::string& name, const std::string& commit) const {
  // git's commands fail on a worktree that is half made, so runs on other branches take turns too.
  const FileLock turn = FileLock::acquire(record_.parent_path() / "worktrees.lock");
  repository_.git({"-c", "core.hooksPath=/dev/null", "-c", "core.sparseCheckout=false", "worktree", "add",
                   "-q", "--detach", folder_ / name, commit});
  return repository_.in(folder_ / name);
}

PrivateLog Workshop::private_log() const {
  return {context_.clone().store(), context_.repository().grite_dir, repository_, folder_ / "log.git"};
}

void Workshop::use_private_log() {
  private_log().publish();
  private_ = true;
}

void Workshop::configure(const Workplace& clone, const std::string& remote) const {
  const Settings& settings = context_.settings();
  const fs::path& root = repository_.dir();
  const auto set = [&](const std::string& key, const std::string& value) {
    clone.git({"config", "--replace-all", "--", key, value});
  };
  const std::string has = clone.git({"config", "-z", "--list"});
  for (const ConfigEntry& entry : settings.git_config()) {
    if (is_inherited(entry) && has.find(entry.key + '\n' + entry.value + '\0') == std::string::npos)
      clone.git({"config", "--add", "--", entry.key, entry.value});
  }
  if (!remote.empty())
    set("remote.origin.url", from_anywhere(settings.get("remote." + remote + ".url").value_or(remote), root));
  set("grite.refPrefix", private_ ? "refs/grite" : settings.ref_prefix());
  if (private_) {
    set("grite.remote", private_log().remote());
  } else if (const auto& choice = settings.remote(); choice && choice->trusted) {
    // Claims are decided where the log is pushed.
    const std::string pushed = url_of(settings, Side::push);
    set("grite.remote", from_anywhere(pushed == url_of(settings, Side::fetch) ? choice->url : pushed, root));
  }
}

Workplace Workshop::clone(const std::string& name, const std::string& commit,
                          const std::string& remote) const {
  const fs::path folder = folder_ / "clones" / name;
  repository_.git({"clone", "-q", "--shared", "--no-checkout", "--template=", "--origin=origin", "--",
                   context_.repository().common_dir, folder});
  // A daemon would outlive the clone.
  Environment env = repository_.env();
  env.set("GRITE_NO_DAEMON", "1");
  env.unset("GRITE_DIR");
  Workplace clone(folder, std::move(env));
  configure(clone, remote);
  clone.git({"-c", "core.hooksPath=/dev/null", "checkout", "-q", "--detach", commit});
  return clone;
}

std::vector<fs::path> Workshop::clones() const {
  std::vector<fs::path> folders;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder_ / "clones", absent)) {
    if (exists(entry.path() / ".git/grite")) folders.push_back(entry.path());
  }
  return folders;
}

void Workshop::gather(bool all) const {
  for (const fs::path& folder : all ? clones() : std::vector<fs::path>()) {
    const Workplace clone = repository_.in(folder)
                                .with("GRITE_NO_DAEMON", "1")
                                .with("GRITE_DIR", (folder / ".git/grite").native());
    if (const Answer answer = clone.ask({"sync"}); !answer.ok()) {
      context_.warn(fmt::format("the last events of {} are lost: {}", folder.filename().string(),
                                answer.error.value("message", "")));
    }
  }
  private_log().take_in();
}

void Workshop::clear_away() const {
  gather(true);
  // git refuses to remove a worktree that is damaged, but not one that is gone.
  remove_folder(folder_);
  const FileLock turn = FileLock::acquire(record_.parent_path() / "worktrees.lock");
  const std::string ours = "worktree " + folder_.native() + "/";
  const std::string listed = repository_.git({"worktree", "list", "--porcelain"});
  for (const std::string_view line : split(listed, '\n')) {
    if (line.starts_with(ours))
      repository_.git(
          {"worktree", "remove", "--force", "--force", std::string(line.substr(line.find(' ') + 1))});
  }
  fs::remove(record_);
}

}  // namespace grite::harness
