#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/import/csv_dates.h"
#include "grite/import/csv_header.h"
#include "grite/import/record.h"

namespace grite {

constexpr std::string_view kCsv = "csv";

/// A cell that names other rows.
struct CsvRelation {
  const CsvColumn* column = nullptr;
  std::string cell;
};

struct CsvRecord {
  /// Without its relations, and without an id if the row has none.
  Record record;
  /// Jira's `Issue id`, by which its `Parent` column names a row.
  std::string number;
  std::vector<CsvRelation> relations;
};

/// What one row means, given the columns and the other rows of its sheet.
class CsvSheet {
 public:
  CsvSheet(std::vector<CsvColumn> columns, const std::vector<CsvRow>& rows, const Remarks& remarks);

  const std::vector<CsvColumn>& columns() const { return columns_; }
  /// The record's id for what an id cell says.
  std::string id_of(std::string_view cell) const;
  /// Nothing if the row is invalid and skipped. The relations point into this sheet.
  std::optional<CsvRecord> record_of(const CsvRow& row, Remarks& remarks) const;

 private:
  class RowReader;

  std::vector<CsvColumn> columns_;
  bool tracker_keys_;
  CsvDates dates_;
  std::vector<std::string_view> unsaid_;
};

/// The names between the commas, semicolons and line breaks of a cell.
std::vector<std::string> listed_in_cell(std::string cell);

}  // namespace grite
