#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/import/csv_rows.h"
#include "grite/import/remarks.h"

namespace grite {

/// What a column means. A sheet can have many columns of each role from `labels` on.
enum class ColumnRole : std::uint8_t {
  title,
  id,
  number,
  body,
  priority,
  status,
  category,
  resolution,
  ticked,
  author,
  created,
  updated,
  closed,
  canceled,
  parent,
  labels,
  assignees,
  comment,
  epic,
  blocked_by,
  blocks,
  link,
  other,
};

struct CsvColumn {
  std::string name;
  ColumnRole role = ColumnRole::other;
  std::string link_type;
};

struct CsvHeader {
  CsvRow row;
  char delimiter = ',';
  /// How many of its names grite knows.
  int known = 0;
};

/// Of the first rows, split at each delimiter in turn, the one that has a title column and the most known
/// names.
std::optional<CsvHeader> find_csv_header(std::string_view text);

/// One for each cell of the header, empty or not. Refuses two columns with the same right to one role.
std::vector<CsvColumn> csv_columns(const CsvRow& header, const Remarks& remarks);

/// Whether the ids are those of Jira or Linear, which mean the same in every file.
bool has_tracker_keys(const std::vector<CsvColumn>& columns);

}  // namespace grite
