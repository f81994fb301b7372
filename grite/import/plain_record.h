#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "grite/import/record.h"
#include "grite/import/remarks.h"

// A plain format is one that grite does not write, and whose files people edit. Its reader gives ids that
// start with `#` where they mean something in their own source alone, and puts into `origin.record` only a
// JSON object of what grite has no field for. The importer does the rest, with these functions and source.h.

namespace grite {

constexpr std::string_view kPlainBody = "body";

/// The types of links that a record has to those that it blocks, and to its children.
constexpr std::string_view kBlocksLink = "blocks";
constexpr std::string_view kChildLink = "child";

/// Refuses a text of too many lines: a plain format's reader keeps a few words for each, however short.
void check_line_count(std::string_view text, const Remarks& remarks);

/// Ids for the records of one file that have none. They go by the title alone, whatever its letter case;
/// those of twins, which share a title, end in `~2`, `~3` and so on.
class TitleIds {
 public:
  std::string next(std::string_view title);

 private:
  std::unordered_map<std::string, int> seen_;
};

/// The id of the first of a record's twins, without its source. Empty if `id` is not made from a title.
std::string_view first_twin(std::string_view id);

/// Tells twins apart by where they stand and what they say, but not by their state. Like keys sort together.
std::string twin_key(const Record& record);

/// The records within the limits, less those that contradict another of the same id and date. A dependency
/// that was given from its other end is turned round.
std::vector<Record> settle_plain(std::vector<Record> records, Remarks& remarks);

/// Gives a record whose ids are final its aliases and its whole `origin.record`.
void seal_plain(Record& record);

/// The origin of a sealed record that follows `last`: what the record leaves unsaid is as it was.
Origin plain_origin_after(const Origin& last, const Record& record);

/// All of a sealed record that a merge compares. Throws Error if `origin` is of no such record.
Record restore_plain(const Origin& origin);

}  // namespace grite
