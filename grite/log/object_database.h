#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "grite/base/id.h"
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

  /// Gives back mapped packs and descriptors. The next use opens it again.
  void close() { odb_.reset(); }
  /// libgit2 would hold on to packs that a repack has removed, and so to their disk space.
  void close_if_packs_changed();

 private:
  struct Free {
    void operator()(git_odb* odb) const;
  };

  git_odb* open();
  CommitId write(int type, std::string_view text);

  std::filesystem::path dir_;
  std::unique_ptr<git_odb, Free> odb_;
  /// Owned by `odb_`.
  git_odb_backend* loose_ = nullptr;
  FileStamp packs_;
};

}  // namespace grite
