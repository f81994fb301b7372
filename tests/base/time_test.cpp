#include "grite/base/time.h"

#include <gtest/gtest.h>

namespace grite {
namespace {

using namespace std::chrono_literals;

TEST(Time, DurationsAreReadInEveryUnit) {
  EXPECT_EQ(parse_duration("90"), 90s);
  EXPECT_EQ(parse_duration("250ms"), 250ms);
  EXPECT_EQ(parse_duration("1d2h30m5s"), 26h + 30min + 5s);
}

TEST(Time, MalformedAndEndlessDurationsAreRefused) {
  for (const char* text : {"", "h", "-5", "1.5h", "1h30", "5 m", "1w", "36526d", "99999999999999999999"}) {
    EXPECT_FALSE(parse_duration(text)) << text;
  }
}

TEST(Time, DurationsAreShownInTheirTwoLargestUnits) {
  EXPECT_EQ(format_duration(1h + 12min + 9s), "1h 12m");
  EXPECT_EQ(format_duration(2h), "2h");
  EXPECT_EQ(format_duration(45s + 300ms), "45s");
  EXPECT_EQ(format_duration(250ms), "250ms");
  EXPECT_EQ(format_duration(0s), "0s");
  EXPECT_EQ(format_duration(-90s), "-1m 30s");
}

TEST(Time, ZonesAndFractionsAreHonoured) {
  const Timestamp noon = from_unix_ms(1'709'208'000'000);
  EXPECT_EQ(parse_rfc3339("2024-02-29T12:00:00Z"), noon);
  EXPECT_EQ(parse_rfc3339("2024-02-29 12:00:00"), noon);
  EXPECT_EQ(parse_rfc3339("2024-02-29T04:00:00.123456789-08:00"), noon + 123ms);
  EXPECT_EQ(parse_rfc3339("2024-02-29T17:30:00.5+05:30"), noon + 500ms);
  EXPECT_EQ(parse_rfc3339("2024-02-29"), noon - 12h);
}

TEST(Time, ImpossibleTimesAreRefused) {
  for (const char* text : {"", "2023-02-29", "2024-13-01", "2024-01-01T24:00:00Z", "2024-01-01T", "2024-1-1",
                           "2024-01-01T00:00:00.Z", "2024-01-01T00:00:00Zx"}) {
    EXPECT_FALSE(parse_rfc3339(text)) << text;
  }
}

TEST(Time, WhatIsWrittenReadsBack) {
  for (const char* text : {"0001-01-01T00:00:00Z", "1969-12-31T23:59:59.999Z", "2024-02-29T12:00:00.050Z"}) {
    EXPECT_EQ(format_rfc3339(parse_rfc3339(text).value_or(Timestamp{})), text);
  }
}

}  // namespace
}  // namespace grite
