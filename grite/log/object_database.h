#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/id.h"
#include "grite/log/loose_object.h"
#include "grite/os/file.h"

struct git_odb;
struct git_odb_backend;

namespace grite {

/// An `objects` directory. It is opened without a repository, so no git setting or variable bears on it, and
/// only on first use, because starting libgit2 costs more than most commands. One thread at a time. Failures
/// throw Error.
class ObjectDatabase {
 public:
  explicit ObjectDatabase(std::filesystem::path dir) : dir_(std::move(dir)) {}

  /// The commit's text. Nothing if the object is missing or of another type.
  std::optional<std::string> read_commit(const CommitId& id);

  /// Each is durable on return.
  CommitId write_commit(std::string_view text);
  void write_empty_tree();

  /// Of every object, readable or not. One that is stored twice is listed twice.
  std::vector<CommitId> ids();
  /// The files of loose objects that do not hold what their names say.
  std::vector<std::filesystem::path> damaged_loose_files();
  /// Stores loose, and durably, each object that can still be read from the pack with this index.
  void copy_from_pack(const std::filesystem::path& index);

  /// Gives back mapped packs and descriptors. The next use opens it again.
  void close() { odb_.reset(); }
  /// libgit2 would hold on to packs that a repack has removed, and so to their disk space.
  void close_if_packs_changed();

 private:
  struct Free {
    void operator()(git_odb* odb) const;
    void operator()(git_odb_backend* backend) const;
  };

  git_odb* open();
  std::vector<CommitId> loose_ids() const;
  std::filesystem::path loose_file(const CommitId& id) const;
  /// Nothing unless `bytes` are the object `id`.
  std::optional<LooseObject> verified(const CommitId& id, std::string_view bytes);
  CommitId write(int type, std::string_view text);

  std::filesystem::path dir_;
  /// The packs alone.
  std::unique_ptr<git_odb, Free> odb_;
  /// Only for writing.
  std::unique_ptr<git_odb_backend, Free> loose_;
  FileStamp packs_;
};

}  // namespace grite
