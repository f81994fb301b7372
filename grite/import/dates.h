#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "grite/base/time.h"

namespace grite {

/// How to read a date such as 01/02/03.
enum class DateOrder : std::uint8_t { dmy, mdy, ymd };

/// Reads a time since 1970 as spreadsheets and trackers write it: RFC 3339, `12/Mar/24 3:05 PM`,
/// `Tue Mar 12 2024 15:05:00 GMT+0100 (CET)`, `12.03.2024`, `20240312`, an Excel serial or a Unix time.
/// `order` counts only where the text does not tell. Without a zone, the time is UTC.
std::optional<Timestamp> read_date(std::string_view text, DateOrder order);

}  // namespace grite
