#include "grite/import/csv_rows.h"

#include <algorithm>

#include "grite/base/text.h"

namespace grite {
namespace {

/// The place of the quote that closes the one at the start of `text`.
std::size_t closing_quote(std::string_view text) {
  std::size_t place = text.find('"', 1);
  while (place != std::string_view::npos && text.substr(place).starts_with("\"\""))
    place = text.find('"', place + 2);
  return place;
}

std::string with_single_quotes(std::string_view doubled) {
  std::string text;
  for (std::size_t i = 0; i < doubled.size(); i += doubled[i] == '"' ? 2 : 1) text += doubled[i];
  return text;
}

std::string_view without_formula_guard(std::string_view cell) {
  if (cell.size() > 2 && cell.starts_with("=\"") && cell.find('"', 2) == cell.size() - 1)
    return cell.substr(2, cell.size() - 3);
  const bool guarded = cell.starts_with('\'') && cell.substr(1, 1).find_first_of("=+-@>") == 0;
  return cell.substr(guarded ? 1 : 0);
}

}  // namespace

std::optional<CsvRow> CsvRows::next() {
  while (!rest_.empty()) {
    CsvRow row{.line = line_};
    do {
      const std::string cell = take_cell(row);
      if (const auto text = without_formula_guard(trim(cell)); !text.empty())
        row.cells.push_back({row.width, std::string(text)});
      ++row.width;
    } while (!rest_.empty() && take(1) != "\n");
    if (!row.cells.empty() || !row.unclosed.empty()) return row;
  }
  return std::nullopt;
}

std::string CsvRows::take_cell(CsvRow& row) {
  take(rest_.find_first_not_of(' '));
  if (rest_.starts_with('"')) {
    const std::size_t close = closing_quote(rest_);
    const std::string_view inside = rest_.substr(1, close - 1);
    const bool closed = close != std::string_view::npos;
    if (const std::size_t end = rest_.find_first_not_of(' ', close + 1); closed && ends_cell(end)) {
      take(end);
      return with_single_quotes(inside);
    }
    if (!closed || inside.find(delimiter_) != std::string_view::npos ||
        inside.find('\n') != std::string_view::npos) {
      row.line = line_;
      row.unclosed = take(rest_.find('\n'));
      return {};
    }
  }
  std::size_t end = 0;
  while (!ends_cell(end)) ++end;
  return std::string(take(end));
}

std::string_view CsvRows::take(std::size_t size) {
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(taken.size());
  line_ += std::ranges::count(taken, '\n');
  return taken;
}

bool CsvRows::ends_cell(std::size_t place) const {
  return place >= rest_.size() || rest_[place] == delimiter_ || rest_[place] == '\n';
}

}  // namespace grite
