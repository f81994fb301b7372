#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "grite/base/time.h"
#include "grite/os/environment.h"

namespace grite {

struct FolderCommit {
  /// In hex, of any length that git uses.
  std::string id;
  /// Places of earlier commits in `FolderHistory::commits`.
  std::vector<std::size_t> parents;
  std::string author_name;
  std::string author_email;
  Timestamp authored;
  /// A shallow clone lacks its parents, so it seems to add every file that it has.
  bool cut_off = false;
  /// Each file that differs from any parent's, by its path from the root, and whether this commit has it.
  std::map<std::string, bool> files;
};

struct FolderHistory {
  /// From the repository's root, in its plain spelling.
  std::string folder;
  bool shallow = false;
  /// The commits that HEAD reaches and that change the folder, and the merges between them. Parents are
  /// first.
  std::vector<FolderCommit> commits;
};

/// Reads the same history whatever git's settings are. `repository` is absolute, and `folder` is from its
/// root. Throws Error (bad input) if there is no such repository, or if it never had the folder.
FolderHistory read_folder_history(const std::filesystem::path& repository, const std::string& folder,
                                  const Environment& env);

}  // namespace grite
