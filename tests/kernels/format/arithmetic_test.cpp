#include <gmock/gmock.h>

#include <cmath>

#include "grite/base/error.h"
#include "kernels/format/element.h"
#include "kernels/format/expression.h"

namespace grite::kernels {
namespace {

std::uint16_t narrowed(Element element, double value) {
  std::uint16_t bits = 0;
  store(element, reinterpret_cast<std::byte*>(&bits), 0, value);
  return bits;
}

double widened(Element element, std::uint16_t bits) {
  return load(element, reinterpret_cast<const std::byte*>(&bits), 0);
}

TEST(Element, EveryShortFloatSurvivesAndTiesGoToEven) {
  for (const Element element : {Element::f16, Element::bf16}) {
    for (std::uint16_t bits = 0; std::isfinite(widened(element, bits + 1)); ++bits) {
      const double value = widened(element, bits);
      const double tie = (value + widened(element, bits + 1)) / 2;
      ASSERT_EQ(narrowed(element, -value), bits | 0x8000);
      ASSERT_EQ(narrowed(element, tie), bits + (bits % 2));
      ASSERT_EQ(narrowed(element, std::nextafter(tie, 0.0)), bits);
      ASSERT_EQ(narrowed(element, std::nextafter(tie, 1e300)), bits + 1);
    }
  }
}

TEST(Element, ShortFloatsHaveTheirStandardValues) {
  EXPECT_EQ(widened(Element::f16, 0x7bff), 65504);
  EXPECT_EQ(widened(Element::f16, 1), 0x1p-24);
  EXPECT_EQ(narrowed(Element::f16, 65520), 0x7c00);
  EXPECT_EQ(narrowed(Element::bf16, 1), 0x3f80);
  EXPECT_EQ(narrowed(Element::bf16, -1e300), 0xff80);
  EXPECT_TRUE(std::isnan(widened(Element::f16, narrowed(Element::f16, NAN))));
}

TEST(Expression, ComputesAsCppDoes) {
  const Bindings bindings{{"H", 130}, {"sizeof(scalar_t)", 2}};
  for (const auto& [text, value] :
       std::map<std::string, std::int64_t>{{"(H + 255) / 256", 1},
                                           {"10 - 3 - 2", 5},
                                           {"1 << 2 + 1", 8},
                                           {"-7 / 2", -3},
                                           {"std::min<int>(H, 0x20u)", 32},
                                           {"H > 128 ? 1'024 : 64", 1024},
                                           {"(size_t)H * sizeof(scalar_t)", 260},
                                           {"static_cast<unsigned int>(H) % 4 == 2 && !0", 1},
                                           {"(H + 31) & ~31", 160},
                                           {"(int(H) + 1)", 131},
                                           {"sizeof(float4) + 010", 24},
                                           {"1 || 1 / 0", 1}}) {
    EXPECT_EQ(Expression(text).evaluate(bindings), value) << text;
  }
}

TEST(Expression, NamesWhatIsWrong) {
  for (const auto& [text, cause] :
       std::map<std::string, std::string>{{"W + 1", "unknown name `W`"},
                                          {"1 / 0", "divides by zero"},
                                          {"1 << 62 << 2", "overflows"},
                                          {"ceil(3)", "unknown function"},
                                          {"2.5", "no 64-bit integer"},
                                          {"(1", "`)` is missing"},
                                          {"1 2", "unexpected `2`"},
                                          {std::string(5000, '('), "over 1000 tokens"}}) {
    const std::string& written = text;
    EXPECT_THAT([&] { Expression(written).evaluate({}); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace grite::kernels
