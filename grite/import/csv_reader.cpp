#include "grite/import/csv_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <unordered_map>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/import/csv_record.h"
#include "grite/import/decoding.h"
#include "grite/import/markdown_reader.h"
#include "grite/import/plain_record.h"
#include "grite/import/spelling.h"

namespace grite {
namespace {

/// The rows below the header, less those that repeat it, as joined exports do.
std::vector<CsvRow> rows_below(const CsvHeader& header, std::string_view text, Remarks& remarks) {
  std::vector<CsvRow> rows;
  CsvRows reader(text, header.delimiter);
  while (std::optional<CsvRow> row = reader.next()) {
    if (row->line < header.row.line) {
      if (row->cells.empty() || !ascii_lower(row->cells.front().text).starts_with("sep="))
        remarks.warn("above the header, so left out", fmt::format("line {}", row->line));
    } else if (!row->unclosed.empty()) {
      remarks.refuse(
          row->line,
          fmt::format("the quote that opens {} is not closed", quoted_value(row->unclosed.substr(1))),
          "close it, and write each quote inside a quoted cell twice");
    } else if (row->width == 1 && row->cells.front().text == "```") {
      remarks.warn("the ends of code fences, so left out", fmt::format("line {}", row->line));
    } else if (row->line > header.row.line && row->cells != header.row.cells) {
      rows.push_back(std::move(*row));
    }
  }
  return rows;
}

/// Turns what a cell calls another row, which is its id, Jira's number for it or its title, into its id.
class RowNames {
 public:
  RowNames(const std::vector<CsvRecord>& rows, const CsvSheet& sheet) : sheet_(sheet) {
    for (const CsvRecord& row : rows) {
      const std::string& id = row.record.origin.id;
      by_id_.emplace(ascii_lower(id), id);
      if (!row.number.empty()) by_id_.emplace(sheet.id_of(row.number), id);
      const auto [known, fresh] = by_title_.emplace(ascii_lower(row.record.title), id);
      if (!fresh && known->second != id) known->second.clear();
    }
  }

  std::string one(std::string_view name) const {
    std::string id = sheet_.id_of(name);
    if (const auto row = by_id_.find(ascii_lower(id)); row != by_id_.end()) return row->second;
    const auto row = by_title_.find(ascii_lower(on_one_line(name)));
    if (row == by_title_.end()) return id;
    if (!row->second.empty()) return row->second;
    throw Error(Exit::bad_input,
                fmt::format("{} is the title of several rows; name one by its id", quoted_value(name)));
  }

  std::vector<std::string> several(const std::string& cell) const {
    if (by_title_.contains(ascii_lower(on_one_line(cell)))) return {one(cell)};
    std::vector<std::string> ids;
    for (const std::string& name : listed_in_cell(cell)) {
      std::vector<std::string_view> words = split(name, ' ');
      const auto is_id = [&](std::string_view word) {
        return by_id_.contains(ascii_lower(sheet_.id_of(word)));
      };
      if (!std::ranges::all_of(words, is_id)) words = {name};
      for (const std::string_view word : words) ids.push_back(one(word));
    }
    return ids;
  }

 private:
  const CsvSheet& sheet_;
  std::unordered_map<std::string, std::string> by_id_;
  /// The id is empty if several rows have the title.
  std::unordered_map<std::string, std::string> by_title_;
};

std::vector<Record> with_relations(std::vector<CsvRecord> rows, const CsvSheet& sheet, Remarks& remarks) {
  const RowNames names(rows, sheet);
  std::vector<Record> records;
  for (auto& [record, number, relations] : rows) {
    try {
      for (const auto& [column, cell] : relations) {
        if (column->role == ColumnRole::parent || column->role == ColumnRole::epic) {
          if (column->role == ColumnRole::parent || !record.parent) record.parent = names.one(cell);
          continue;
        }
        for (std::string& id : names.several(cell)) {
          if (column->role == ColumnRole::blocked_by) {
            record.blocked_by.push_back(std::move(id));
          } else {
            record.links.push_back(
                {column->role == ColumnRole::blocks ? std::string(kBlocksLink) : column->link_type,
                 std::move(id)});
          }
        }
      }
      records.push_back(std::move(record));
    } catch (const Error& error) {
      remarks.invalid(record.line, error.what());
    }
  }
  return records;
}

void warn_of_other_columns(const CsvSheet& sheet, const std::vector<CsvRow>& rows, Remarks& remarks) {
  std::vector<bool> filled(sheet.columns().size());
  for (const CsvRow& row : rows) {
    for (const CsvCell& cell : row.cells) {
      if (cell.column < filled.size()) filled[cell.column] = true;
    }
  }
  std::set<std::string_view> named;
  for (std::size_t i = 0; i < filled.size(); ++i) {
    const CsvColumn& column = sheet.columns()[i];
    if (filled[i] && column.role == ColumnRole::other && named.insert(column.name).second)
      remarks.warn("columns that mean nothing to grite, kept under `origin`", quoted_value(column.name));
  }
}

std::vector<Record> read_csv(std::string_view decoded, Remarks& remarks) {
  const std::string text = with_plain_spaces(decoded);
  check_line_count(text, remarks);
  const std::vector<Passage> lines = filled_lines(text, 1);
  if (lines.empty()) return {};
  refuse_conflict_markers(text, remarks);
  const std::optional<CsvHeader> header = find_csv_header(text);
  if (!header) {
    remarks.refuse(lines.front().line,
                   fmt::format("no column is called Title, Summary, Task or Name in {} or below",
                               quoted_value(lines.front().text)),
                   "put a header above the tasks, and call the column of their titles Title");
  }
  const std::vector<CsvRow> rows = rows_below(*header, text, remarks);
  const CsvSheet sheet(csv_columns(header->row, remarks), rows, remarks);
  warn_of_other_columns(sheet, rows, remarks);
  std::vector<CsvRecord> read;
  TitleIds title_ids;
  for (const CsvRow& row : rows) {
    if (std::optional<CsvRecord> one = sheet.record_of(row, remarks)) {
      if (one->record.origin.id.empty()) one->record.origin.id = title_ids.next(one->record.title);
      read.push_back(std::move(*one));
    }
  }
  return with_relations(std::move(read), sheet, remarks);
}

bool looks_like_csv(std::string_view text) {
  constexpr std::size_t kSample = std::size_t{1} << 16;
  if (starts_as_json(text)) return false;
  const std::optional<CsvHeader> header = find_csv_header(with_plain_spaces(text.substr(0, kSample)));
  // A list in a line of JSON can have a cell that reads "title".
  if (!header || header->row.cells.front().text.starts_with('{')) return false;
  // A heading or a table of a Markdown page can look like a header.
  const bool doubtful = header->known == 1 || header->delimiter == '|';
  return !doubtful || !kMarkdownFormat.detect(text);
}

}  // namespace

constexpr Format kCsvFormat{.name = kCsv,
                            .body_member = kPlainBody,
                            .detect = looks_like_csv,
                            .read = read_csv,
                            .restore = restore_plain,
                            .extensions = ".csv .tsv",
                            .plain = true};

}  // namespace grite
