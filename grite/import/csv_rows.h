#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace grite {

struct CsvCell {
  std::size_t column = 0;
  /// Trimmed, and without what guards it against being taken for a formula.
  std::string text;

  bool operator==(const CsvCell&) const = default;
};

struct CsvRow {
  std::int64_t line = 0;
  /// Those that are not empty.
  std::vector<CsvCell> cells;
  /// The empty cells count too.
  std::size_t width = 0;
  /// The text from a quote that is never closed. The row then ends with the line that the quote is on.
  std::string_view unclosed;
};

/// Takes rows off a text with line feeds, as RFC 4180 has them. Spaces around a quoted cell are dropped, and
/// a quote that does not enclose its cell is text.
class CsvRows {
 public:
  /// With a line feed for `delimiter`, each row is one cell.
  CsvRows(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  /// The next row that is not blank.
  std::optional<CsvRow> next();

 private:
  std::string take_cell(CsvRow& row);
  std::string_view take(std::size_t size);
  bool ends_cell(std::size_t place) const;

  std::string_view rest_;
  char delimiter_;
  std::int64_t line_ = 1;
};

}  // namespace grite
