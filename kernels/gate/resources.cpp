#include "kernels/gate/resources.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "grite/base/error.h"

namespace grite::kernels::gate {
namespace {

/// The sum of the numbers that `unit` follows.
std::int64_t total_of(std::string_view text, std::string_view unit) {
  std::int64_t total = 0;
  for (std::size_t at = text.find(unit); at != std::string_view::npos; at = text.find(unit, at + 1)) {
    const std::string_view before = text.substr(0, at);
    const std::string_view digits = before.substr(before.find_last_not_of("0123456789") + 1);
    std::int64_t number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    total += number;
  }
  return total;
}

}  // namespace

Resources read_ptxas_report(std::string_view report, std::string_view symbol) {
  constexpr std::string_view kStart = "Compiling entry function";
  const std::size_t start = std::min(report.find(fmt::format("{} '{}'", kStart, symbol)), report.size());
  // The functions that a kernel calls are listed after it.
  const std::string_view own = report.substr(start, report.find(kStart, start + 1) - start);
  const Resources resources{
      .registers = total_of(own, " registers"),
      .spill_bytes = total_of(own, " bytes spill"),
      .stack_bytes = std::max(total_of(own, " bytes stack frame"), total_of(own, " bytes cumulative stack")),
      .shared_bytes = total_of(own, " bytes smem")};
  if (resources.registers == 0)
    throw Error(Exit::environment, fmt::format("ptxas did not report on {}", symbol));
  return resources;
}

}  // namespace grite::kernels::gate
