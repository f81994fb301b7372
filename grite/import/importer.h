#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/engine/engine.h"

namespace grite {

struct ImportOptions {
  /// For messages and the `import` event.
  std::string file_name;
  /// Empty: detect it.
  std::string format;
  bool skip_invalid = false;
  /// What the file's ids belong to. Empty: see `place_in_sources`.
  std::string source;
  /// `dmy`, `mdy` or `ymd`. Empty: the file must tell.
  std::string date_order;
  /// Take in records that hold what looks like a credential, which are otherwise invalid.
  bool allow_secret = false;
};

struct ImportReport {
  std::string format;
  std::int64_t created = 0;
  std::int64_t updated = 0;
  std::int64_t unchanged = 0;
  /// Of the created tasks, those that are open but not handed out.
  std::int64_t deferred = 0;
  /// The numbers of the lines that `skip_invalid` left out. The warnings say why.
  std::vector<std::int64_t> skipped;
  std::vector<std::string> warnings;
};

/// A file larger than this is refused.
constexpr std::size_t kImportLimit = std::size_t{512} << 20;

/// Imports the bytes of a file: all of it or nothing. Throws Error (bad input) that names the line at fault.
ImportReport import_file(Engine& engine, Caller& caller, std::string_view bytes, const ImportOptions& options,
                         Timestamp now);

struct Format;
struct Record;
class Remarks;

/// The same for records with distinct ids that have been read already, with `on_file` as the remarks so far.
ImportReport import_records(Engine& engine, Caller& caller, std::vector<Record> records, const Format& format,
                            const ImportOptions& options, Remarks on_file, Timestamp now);

}  // namespace grite
