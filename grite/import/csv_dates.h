#pragma once

#include <array>
#include <map>
#include <string>

#include "grite/import/dates.h"
#include "grite/import/remarks.h"

namespace grite {

/// The dates of one sheet. Whether 01/02/2024 is in January is told by `--date-order`, else by the other
/// dates of its column, else by those of the other columns.
class CsvDates {
 public:
  explicit CsvDates(const Remarks& remarks) : remarks_(&remarks) {}

  /// Call it with every cell that may be a date, before the first `read`.
  void observe(std::size_t column, std::int64_t line, std::string_view text);

  /// Nothing if `text` is no date. Refuses the file if the order matters and nothing tells it, or if the
  /// column has dates in both orders.
  std::optional<Timestamp> read(std::size_t column, std::int64_t line, std::string_view text) const;

 private:
  /// For `dmy` and `mdy`: the first date that can be read in that order alone, with its line.
  using Evidence = std::array<std::string, 2>;

  const Remarks* remarks_;
  std::map<std::size_t, Evidence> by_column_;
  Evidence in_sheet_;
};

}  // namespace grite
