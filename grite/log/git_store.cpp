#include "grite/log/git_store.h"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

#include "grite/log/ancestry.h"
#include "grite/log/commit_text.h"
#include "grite/log/damage.h"
#include "grite/log/place.h"
#include "grite/log/ref_files.h"
#include "grite/log/store_layout.h"
#include "grite/os/file_lock.h"

namespace grite {
namespace {

/// A flock excludes other threads, but C++ does not know that it orders their memory. `handovers` tells it.
class HeldFileLock final : public Lock {
 public:
  HeldFileLock(FileLock lock, LockName name) : lock_(std::move(lock)), handovers_(handovers_of(name)) {
    handovers_.fetch_add(1, std::memory_order_acquire);
  }
  ~HeldFileLock() override { handovers_.fetch_add(1, std::memory_order_release); }

 private:
  static std::atomic<unsigned>& handovers_of(LockName name) {
    static std::atomic<unsigned> of_store;
    static std::atomic<unsigned> of_remote;
    return name == LockName::store ? of_store : of_remote;
  }

  FileLock lock_;
  std::atomic<unsigned>& handovers_;
};

class GitStore final : public Store {
 public:
  explicit GitStore(const std::filesystem::path& grite_dir)
      : dir_(grite_dir), store_(store_path(grite_dir)), objects_(store_ / "objects"), graph_(objects_) {
    if (exists()) return;
    make_directories(dir_);
    const auto held = lock(LockName::store);
    if (!exists()) create_store(store_);
  }

  std::unique_ptr<Lock> lock(LockName name) override {
    // git is about to run in the store, and its complaint would read as if the remote were at fault.
    if (name == LockName::remote) {
      for (const auto& fault : layout_faults(store_))
        throw DamagedStore(fault.string() + " is missing or garbled");
    }
    const char* file = name == LockName::store ? "store.flock" : "remote.flock";
    return std::make_unique<HeldFileLock>(FileLock::acquire(dir_ / file), name);
  }

  std::optional<CommitId> head() override { return read_head_ref(store_); }
  void set_head(const CommitId& commit) override { write_head_ref(store_, commit); }
  Tips fetched() override { return read_fetched_refs(store_); }

  CommitId write_commit(std::span<const CommitId> parents, std::string_view message) override {
    return graph().write(parents, message);
  }

  std::string message(const CommitId& commit) override {
    std::string text;
    visit_commit(commit, [&](const CommitId& /*id*/, std::string_view found) { text = found; });
    return text;
  }

  bool is_commit(const CommitId& id) override { return graph().find(id).has_value(); }
  bool reaches(const CommitId& from, const CommitId& to) override {
    return commit_reaches(graph(), from, to);
  }

  std::vector<CommitId> independent(std::span<const CommitId> commits) override {
    return independent_commits(graph(), commits);
  }

  void walk(const CommitId& tip, std::span<const CommitId> known, const CommitVisitor& visit) override {
    std::deque<CommitId> commits = commits_since(graph(), tip, known);
    constexpr std::size_t kLongWalk = 10'000;
    const bool is_long = commits.size() > kLongWalk;
    for (; !commits.empty(); commits.pop_front()) visit_commit(commits.front(), visit);
    if (is_long) objects_.close();
  }

  std::string note(std::string_view name) override {
    if (name == kPlaceNote) return std::to_string(stamp_file(store_).inode);
    return read_file_if_exists(note_path(name)).value_or("");
  }

  void set_note(std::string_view name, std::string_view text, Durability durability) override {
    const std::filesystem::path file = note_path(name);
    // A claim fills and empties one note. That needs no new file, and so half the syncs.
    if (const FileStamp old = stamp_file(file); old != FileStamp{} && (old.size == 0 || text.empty())) {
      const Fd note = open_file(file, O_WRONLY | O_TRUNC);
      write_all(note.get(), text, file);
      if (durability == Durability::synced && ::fdatasync(note.get()) != 0)
        throw file_error("write", file, errno);
      return;
    }
    if (file.parent_path() != dir_) make_directories(file.parent_path(), 0700);
    replace_file(file, text, {.sync = durability == Durability::synced, .mode = 0600});
  }

 private:
  bool exists() const { return stamp_file(store_) != FileStamp{}; }

  CommitGraph& graph() {
    objects_.close_if_packs_changed();
    return graph_;
  }

  void visit_commit(const CommitId& id, const CommitVisitor& visit) {
    const auto text = objects_.read_commit(id);
    const auto commit = text ? parse_commit(*text) : std::nullopt;
    if (!commit) throw DamagedStore("commit " + id.hex() + " is missing");
    visit(id, commit->message);
  }

  std::filesystem::path note_path(std::string_view name) const {
    const std::filesystem::path relative(name);
    if (!relative.has_filename() || relative.is_absolute() || std::ranges::count(relative, "..") != 0) {
      throw Error(Exit::failure, "'" + std::string(name) + "' cannot name a note");
    }
    return dir_ / relative;
  }

  std::filesystem::path dir_;
  std::filesystem::path store_;
  ObjectDatabase objects_;
  CommitGraph graph_;
};

}  // namespace

std::filesystem::path store_path(const std::filesystem::path& grite_dir) {
  return grite_dir / "store.git";
}

std::unique_ptr<Store> open_git_store(const std::filesystem::path& grite_dir) {
  return std::make_unique<GitStore>(grite_dir);
}

}  // namespace grite
