#include "grite/commands/csv_cell.h"

#include "grite/base/text.h"
#include "grite/commands/display.h"

namespace grite {
namespace {

bool starts_formula(std::string_view text) {
  return trim(text).find_first_of("=+-@") == 0;
}

}  // namespace

std::string csv_cell(std::string_view raw) {
  const std::string text = printable(raw);
  std::string cell = starts_formula(text) ? "\"'" : "\"";
  for (std::size_t i = 0; i < text.size(); ++i) {
    cell += text[i];
    if (text[i] == '"') cell += '"';
    if (text[i] == ';' && starts_formula(std::string_view(text).substr(i + 1, 8))) cell += '\'';
  }
  return cell + '"';
}

}  // namespace grite
