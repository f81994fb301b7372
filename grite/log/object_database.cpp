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

CommitId id_of(const git_oid& oid) {
  CommitId id;
  std::memcpy(id.bytes.data(), &oid.id, id.bytes.size());
  return id;
}

git_oid oid_of(const CommitId& id) {
  git_oid oid;
  git_oid_fromraw(&oid, id.bytes.data());
  return oid;
}

std::string_view text_of(git_odb_object* object) {
  return {static_cast<const char*>(git_odb_object_data(object)), git_odb_object_size(object)};
}

/// Returns libgit2's status.
int list_objects(git_odb* odb, std::vector<CommitId>& ids) {
  return git_odb_foreach(
      odb,
      [](const git_oid* oid, void* list) {
        static_cast<std::vector<CommitId>*>(list)->push_back(id_of(*oid));
        return 0;
      },
      &ids);
}

void add_backend(git_odb* odb, git_odb_backend* backend) {
  const int status = git_odb_add_backend(odb, backend, 1);
  if (status < 0) backend->free(backend);
  check_libgit2(status, "open");
}

}  // namespace

void ObjectDatabase::Free::operator()(git_odb* odb) const {
  git_odb_free(odb);
}

void ObjectDatabase::Free::operator()(git_odb_backend* backend) const {
  backend->free(backend);
}

git_odb* ObjectDatabase::open() {
  if (odb_) return odb_.get();
  start_libgit2();
  packs_ = stamp_file(dir_ / "pack");
  git_odb* raw = nullptr;
  check_libgit2(git_odb_new(&raw), "open");
  std::unique_ptr<git_odb, Free> odb(raw);

  constexpr int kFastestCompression = 1;
  git_odb_backend* loose = nullptr;
  check_libgit2(git_odb_backend_loose(&loose, dir_.c_str(), kFastestCompression, /*do_fsync=*/1, 0, 0),
                "open");
  loose_.reset(loose);
  git_odb_backend* packed = nullptr;
  check_libgit2(git_odb_backend_pack(&packed, dir_.c_str()), "open");
  add_backend(raw, packed);
  odb_ = std::move(odb);
  return raw;
}

void ObjectDatabase::close_if_packs_changed() {
  if (odb_ && stamp_file(dir_ / "pack") != packs_) close();
}

std::filesystem::path ObjectDatabase::loose_file(const CommitId& id) const {
  return dir_.native() + "/" + id.hex().insert(2, "/");
}

std::optional<LooseObject> ObjectDatabase::verified(const CommitId& id, std::string_view bytes) {
  open();
  auto object = inflate_object(bytes);
  if (!object) return std::nullopt;
  git_oid oid;
  const git_object_t type = git_object_string2type(object->type.c_str());
  if (git_odb_hash(&oid, object->text.data(), object->text.size(), type) < 0 || id_of(oid) != id)
    return std::nullopt;
  return object;
}

std::optional<std::string> ObjectDatabase::read_commit(const CommitId& id) {
  // Loose first: a repack removes the file only once the pack is there.
  const auto loose = read_file_if_exists(loose_file(id));
  if (auto object = loose ? verified(id, *loose) : std::nullopt)
    return object->type == "commit" ? std::optional(std::move(object->text)) : std::nullopt;

  const git_oid oid = oid_of(id);
  git_odb_object* raw = nullptr;
  int status = git_odb_read(&raw, open(), &oid);
  // A repack may have moved the object just then.
  while (status < 0 && stamp_file(dir_ / "pack") != packs_) {
    close();
    status = git_odb_read(&raw, open(), &oid);
  }
  if (status < 0 && status != GIT_ENOTFOUND) status = git_odb_read(&raw, open(), &oid);
  if (status < 0 && loose)
    throw DamagedStore(loose_file(id).string() + (loose->empty() ? " is empty" : " is cut short or garbled"));
  if (status == GIT_ENOTFOUND) return std::nullopt;
  if (status < 0) throw DamagedStore("object " + id.hex() + " cannot be read (" + libgit2_cause() + ")");

  const OdbObject object(raw, git_odb_object_free);
  if (git_odb_object_type(raw) != GIT_OBJECT_COMMIT) return std::nullopt;
  return std::string(text_of(raw));
}

std::vector<CommitId> ObjectDatabase::loose_ids() const {
  std::vector<CommitId> ids;
  std::error_code no_folder;
  for (const auto& folder : std::filesystem::directory_iterator(dir_)) {
    for (const auto& file : std::filesystem::directory_iterator(folder, no_folder)) {
      if (const auto id =
              CommitId::parse(folder.path().filename().string() + file.path().filename().string()))
        ids.push_back(*id);
    }
  }
  return ids;
}

std::vector<CommitId> ObjectDatabase::ids() {
  std::vector<CommitId> ids = loose_ids();
  check_libgit2(list_objects(open(), ids), "list");
  return ids;
}

std::vector<std::filesystem::path> ObjectDatabase::damaged_loose_files() {
  std::vector<std::filesystem::path> files;
  for (const CommitId& id : loose_ids()) {
    if (!verified(id, read_file(loose_file(id)))) files.push_back(loose_file(id));
  }
  return files;
}

void ObjectDatabase::copy_from_pack(const std::filesystem::path& index) {
  start_libgit2();
  git_odb* raw = nullptr;
  check_libgit2(git_odb_new(&raw), "open");
  const std::unique_ptr<git_odb, Free> pack(raw);
  git_odb_backend* backend = nullptr;
  if (git_odb_backend_one_pack(&backend, index.c_str()) < 0) return;
  add_backend(raw, backend);
  std::vector<CommitId> listed;
  list_objects(raw, listed);
  for (const CommitId& id : listed) {
    const git_oid oid = oid_of(id);
    git_odb_object* found = nullptr;
    if (git_odb_read(&found, raw, &oid) < 0) continue;
    const OdbObject object(found, git_odb_object_free);
    write(git_odb_object_type(found), text_of(found));
  }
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
  const CommitId id = id_of(oid);

  // A repack removes the folders that it has emptied, perhaps under our hands.
  constexpr int kTries = 3;
  int status = -1;
  for (int i = 0; i < kTries && status < 0; ++i) {
    make_directories(dir_ / id.hex().substr(0, 2));
    status = loose_->write(loose_.get(), &oid, text.data(), text.size(), object_type);
  }
  check_libgit2(status, "write to");
  return id;
}

}  // namespace grite
