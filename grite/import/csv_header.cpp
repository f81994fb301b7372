#include "grite/import/csv_header.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "grite/base/text.h"
#include "grite/event/limits.h"
#include "grite/import/spelling.h"

namespace grite {
namespace {

constexpr int kHeaderRows = 50;
constexpr std::size_t kHeaderBytes = std::size_t{1} << 20;
/// As in Excel.
constexpr std::size_t kMostColumns = 16384;

struct ColumnNames {
  ColumnRole role;
  std::string_view keywords;
};

/// Of two rows for one role, the earlier wins.
constexpr auto kColumnNames = std::to_array<ColumnNames>({
    {ColumnRole::title, "title summary"},
    {ColumnRole::title, "task taskname tasktitle issuetitle subject todo actionitem cardname"},
    {ColumnRole::title, "name item issue story tasks"},
    {ColumnRole::id, "issuekey"},
    {ColumnRole::id, "id key identifier taskid ticketid"},
    {ColumnRole::id, "# number no nr"},
    {ColumnRole::number, "issueid"},
    {ColumnRole::body, "description body"},
    {ColumnRole::body, "details desc"},
    {ColumnRole::body, "notes note"},
    {ColumnRole::priority, "priority prio pri"},
    {ColumnRole::status, "status"},
    {ColumnRole::status, "state"},
    {ColumnRole::category, "statuscategory"},
    {ColumnRole::resolution, "resolution"},
    {ColumnRole::ticked, "done complete"},
    {ColumnRole::author, "reporter author createdby"},
    {ColumnRole::author, "creator"},
    {ColumnRole::created, "created createdat createdon createddate datecreated opened"},
    {ColumnRole::updated, "updated updatedat updatedon updateddate lastupdated modified lastmodified"},
    {ColumnRole::closed,
     "resolved completed closed closedat closedon completedat completedon resolutiondate"},
    {ColumnRole::canceled, "canceled cancelled"},
    {ColumnRole::parent, "parentkey"},
    {ColumnRole::parent, "parentid"},
    {ColumnRole::parent, "parent parentissue parenttask"},
    {ColumnRole::labels, "labels label tags tag"},
    {ColumnRole::assignees, "assignee assignees assignedto owner"},
    {ColumnRole::comment, "comment comments"},
    {ColumnRole::epic, "epiclink customfieldepiclink"},
    {ColumnRole::blocked_by, "blockedby dependson dependencies blockers inwardissuelinkblocks"},
    {ColumnRole::blocks, "blocks blocking outwardissuelinkblocks"},
    {ColumnRole::link, "relatedto related duplicateof"},
});

const ColumnNames* names_of(std::string_view name) {
  // Such a cell is a piece of JSON or of Markdown, or was split at the wrong delimiter.
  if (name.size() > limits::kName || name.find_first_of("\"[{,;\t|") != std::string_view::npos)
    return nullptr;
  const std::string word = name == "#" ? "#" : keyword_of(name);
  const auto* names = std::ranges::find_if(
      kColumnNames, [&](const ColumnNames& row) { return is_listed(word, row.keywords); });
  return names == kColumnNames.end() ? nullptr : names;
}

CsvColumn column_named(std::string_view spelled) {
  CsvColumn column{.name = to_utf8(on_one_line(spelled))};
  const std::string word = keyword_of(spelled);
  if (const ColumnNames* names = names_of(spelled)) {
    column.role = names->role;
    column.link_type = word == "duplicateof" ? "duplicates" : "related";
  }
  for (const std::string_view direction : {"inwardissuelink", "outwardissuelink"}) {
    if (column.role != ColumnRole::other || !word.starts_with(direction)) continue;
    column.role = ColumnRole::link;
    column.link_type = word.substr(direction.size()) + (word.starts_with("in") ? "-inward" : "-outward");
  }
  return column;
}

}  // namespace

std::optional<CsvHeader> find_csv_header(std::string_view text) {
  text = text.substr(0, kHeaderBytes);
  std::string delimiters = ",;\t|";
  const std::string_view start = text.substr(text.starts_with('"') ? 1 : 0, 5);
  if (start.size() == 5 && ascii_lower(start).starts_with("sep=")) delimiters = start.substr(4);
  std::optional<CsvHeader> best;
  const ColumnNames* best_title = nullptr;
  for (const char delimiter : delimiters) {
    CsvRows rows(text, delimiter);
    for (int count = 0; count < kHeaderRows; ++count) {
      std::optional<CsvRow> row = rows.next();
      if (!row) break;
      int known = 0;
      const ColumnNames* title = nullptr;
      for (const CsvCell& cell : row->cells) {
        const ColumnNames* names = names_of(cell.text);
        if (names == nullptr) continue;
        ++known;
        if (names->role == ColumnRole::title && (title == nullptr || names < title)) title = names;
      }
      if (title == nullptr ||
          (best && (known < best->known || (known == best->known && title >= best_title))))
        continue;
      // In a list of one column, nobody quotes a comma.
      const char used = row->width == 1 ? '\n' : delimiter;
      best = {std::move(*row), used, known};
      best_title = title;
    }
  }
  return best;
}

std::vector<CsvColumn> csv_columns(const CsvRow& header, const Remarks& remarks) {
  if (header.width > kMostColumns) {
    remarks.refuse(header.line,
                   fmt::format("the header has {} columns; the limit is {}", header.width, kMostColumns),
                   "delete the columns that are not needed");
  }
  std::map<ColumnRole, const ColumnNames*> best;
  for (const CsvCell& cell : header.cells) {
    const ColumnNames* names = names_of(cell.text);
    if (names != nullptr && names < best.try_emplace(names->role, names).first->second)
      best[names->role] = names;
  }
  std::vector<CsvColumn> columns(header.width);
  std::map<ColumnRole, std::string_view> taken;
  for (const auto& [place, name] : header.cells) {
    CsvColumn& column = columns[place] = column_named(name);
    if (column.role >= ColumnRole::labels) continue;
    if (names_of(name) != best[column.role]) {
      column.role = ColumnRole::other;
    } else if (const auto [first, fresh] = taken.try_emplace(column.role, name); !fresh) {
      remarks.refuse(
          header.line,
          fmt::format("the columns {} and {} mean the same", quoted_value(first->second), quoted_value(name)),
          "rename or delete one of them");
    }
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].name.empty()) columns[i].name = fmt::format("column {}", i + 1);
    if (columns[i].role == ColumnRole::number && !taken.contains(ColumnRole::id))
      columns[i].role = ColumnRole::id;
  }
  return columns;
}

bool has_tracker_keys(const std::vector<CsvColumn>& columns) {
  return std::ranges::any_of(columns, [](const CsvColumn& column) {
    return is_listed(keyword_of(column.name), "issuekey cyclenumber slastatus triaged");
  });
}

}  // namespace grite
