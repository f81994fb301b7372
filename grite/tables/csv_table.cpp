#include "grite/tables/csv_table.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "grite/commands/csv_cell.h"

namespace grite {
namespace {

std::string cell_of(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (value.is_number() || value.is_boolean()) return value.dump();
  return csv_cell(value.is_string() ? value.get<std::string>() : value.dump());
}

}  // namespace

std::string csv_table(const std::vector<std::string>& columns, const Json& rows) {
  std::string text = fmt::format("{}\n", fmt::join(columns, ","));
  for (const Json& row : rows) {
    std::vector<std::string> cells;
    cells.reserve(columns.size());
    for (const std::string& column : columns) cells.push_back(cell_of(row.value(column, Json())));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace grite
