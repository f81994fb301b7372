#include "grite/log/object_database.h"

#include <git2.h>
#include <git2/sys/odb_backend.h>

#include <mutex>

#include "grite/log/damage.h"

namespace grite {
namespace {

using OdbObject = std::unique_ptr<git_odb_object, decltype(&git_odb_object_free)>;

std::string libgit2_cause() {
  const git_error* error = git_error_last();
  return error != nullptr && error->message != nullptr ? error->message : "no cause given";
}

void check_libgit2(int status, std::string_view action) {
  if (status >= 0) return;
  throw Error(Exit::environment, "cannot " + std::string(action) + " the store: " + libgit2_cause(),
              "check the free disk space and the permissions, then run `grite doctor`");
}

void start_libgit2() {
  static std::once_flag once;
  std::call_once(once, [] {
    constexpr std::size_t kMiB = std::size_t{1} << 20;
    check_libgit2(git_libgit2_init(), "open");
    git_libgit2_opts(GIT_OPT_ENABLE_CACHING, 0);
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, 2 * kMiB);
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, 8 * kMiB);
  });
}

void add_backend(git_odb* odb, git_odb_backend* backend, int priority) {
  const int status = git_odb_add_backend(odb, backend, priority);
  if (status < 0) backend->free(backend);
  check_libgit2(status, "open");
}

}  // namespace

void ObjectDatabase::Free::operator()(git_odb* odb) const {
  git_odb_free(odb);
}

git_odb* ObjectDatabase::open() {
  if (odb_) return odb_.get();
  start_libgit2();
  packs_ = stamp_file(dir_ / "pack");
  git_odb* raw = nullptr;
  check_libgit2(git_odb_new(&raw), "open");
  std::unique_ptr<git_odb, Free> odb(raw);

  constexpr int kFastestCompression = 1;
  check_libgit2(git_odb_backend_loose(&loose_, dir_.c_str(), kFastestCompression, /*do_fsync=*/1, 0, 0),
                "open");
  add_backend(raw, loose_, 1);
  git_odb_backend* packed = nullptr;
  check_libgit2(git_odb_backend_pack(&packed, dir_.c_str()), "open");
  add_backend(raw, packed, 2);
  odb_ = std::move(odb);
  return raw;
}

void ObjectDatabase::close_if_packs_changed() {
  if (odb_ && stamp_file(dir_ / "pack") != packs_) close();
}

std::optional<std::string> ObjectDatabase::read_commit(const CommitId& id) {
  git_oid oid;
  git_oid_fromraw(&oid, id.bytes.data());
  git_odb_object* raw = nullptr;
  int status = git_odb_read(&raw, open(), &oid);
  // A repack may have moved the object just then.
  while (status < 0 && stamp_file(dir_ / "pack") != packs_) {
    close();
    status = git_odb_read(&raw, open(), &oid);
  }
  if (status < 0 && status != GIT_ENOTFOUND) status = git_odb_read(&raw, open(), &oid);
  if (status == GIT_ENOTFOUND) return std::nullopt;
  if (status < 0) throw damaged_store("object " + id.hex() + " cannot be read (" + libgit2_cause() + ")");

  const OdbObject object(raw, git_odb_object_free);
  if (git_odb_object_type(raw) != GIT_OBJECT_COMMIT) return std::nullopt;
  return std::string(static_cast<const char*>(git_odb_object_data(raw)), git_odb_object_size(raw));
}

CommitId ObjectDatabase::write_commit(std::string_view text) {
  return write(GIT_OBJECT_COMMIT, text);
}

void ObjectDatabase::write_empty_tree() {
  write(GIT_OBJECT_TREE, "");
}

/// Straight to the back end: git_odb_write would first search every pack, and would trust a file that a crash
/// has left empty.
CommitId ObjectDatabase::write(int type, std::string_view text) {
  open();
  const auto object_type = static_cast<git_object_t>(type);
  git_oid oid;
  check_libgit2(git_odb_hash(&oid, text.data(), text.size(), object_type), "write to");
  CommitId id;
  std::memcpy(id.bytes.data(), &oid.id, id.bytes.size());

  // A repack removes the folders that it has emptied, perhaps under our hands.
  constexpr int kTries = 3;
  int status = -1;
  for (int i = 0; i < kTries && status < 0; ++i) {
    make_directories(dir_ / id.hex().substr(0, 2));
    status = loose_->write(loose_, &oid, text.data(), text.size(), object_type);
  }
  check_libgit2(status, "write to");
  return id;
}

}  // namespace grite
