#include "grite/import/csv_dates.h"

#include <fmt/core.h>

#include "grite/import/spelling.h"

namespace grite {

void CsvDates::observe(std::size_t column, std::int64_t line, std::string_view text) {
  const bool day_first = read_date(text, DateOrder::dmy).has_value();
  if (day_first == read_date(text, DateOrder::mdy).has_value()) return;
  for (Evidence* evidence : {&by_column_[column], &in_sheet_}) {
    std::string& example = (*evidence)[day_first ? 0 : 1];
    if (example.empty()) example = fmt::format("{} on line {}", quoted_value(text), line);
  }
}

std::optional<Timestamp> CsvDates::read(std::size_t column, std::int64_t line, std::string_view text) const {
  if (const std::string& order = remarks_->options().date_order; !order.empty())
    return read_date(text, order == "dmy"   ? DateOrder::dmy
                           : order == "mdy" ? DateOrder::mdy
                                            : DateOrder::ymd);
  const std::optional<Timestamp> day_first = read_date(text, DateOrder::dmy);
  const std::optional<Timestamp> month_first = read_date(text, DateOrder::mdy);
  if (!day_first || !month_first || day_first == month_first) return day_first ? day_first : month_first;

  const auto own = by_column_.find(column);
  const auto& [for_day, for_month] = own != by_column_.end() ? own->second : in_sheet_;
  if (for_day.empty() != for_month.empty()) return for_day.empty() ? month_first : day_first;
  const std::string why = for_day.empty() ? "no other date tells which"
                                          : fmt::format("the file has both: {} and {}", for_day, for_month);
  remarks_->refuse(line,
                   fmt::format("{} can have the day or the month first, and {}", quoted_value(text), why),
                   "say which with --date-order dmy or --date-order mdy");
}

}  // namespace grite
