#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "grite/import/importer.h"

namespace grite {

class Context;

/// Another tool's backlog that `init` has found.
struct ImportOffer {
  enum class Kind : std::uint8_t { beads_file, beads_database, rust_log, remote_rust_log };

  Kind kind = Kind::beads_file;
  std::string format;
  /// Where it is, for people.
  std::string source;
  /// A line for the shell that imports it, from where grite was started.
  std::string command;
  /// Of a beads file.
  std::filesystem::path file;

  /// Only beads can read its database.
  bool needs_other_tool() const { return kind == Kind::beads_database; }
};

/// The backlogs in the repository and on its remote, less those of a format that the log has imported.
std::vector<ImportOffer> find_import_offers(Context& context);

/// Imports an offer that needs no other tool. It writes none of the user's refs, objects or files.
ImportReport accept_import_offer(Context& context, const ImportOffer& offer);

}  // namespace grite
