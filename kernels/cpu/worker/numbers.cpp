// The arithmetic that the prelude leaves to the worker, where it is optimised and costs no compile time.

#include <bit>
#include <cmath>
#include <cstdint>

#include "kernels/cpu/hooks.h"

namespace grite::kernels::cpu {
namespace {

constexpr unsigned kSignBit = 0x8000;

/// The bits of the nearest to `magnitude`, which is no NaN, in a 16-bit format.
template <int kFractionBits>
unsigned nearest_bits(double magnitude) {
  constexpr int kLeastExponent = 2 - (1 << (14 - kFractionBits));
  constexpr unsigned kInfinity = (kSignBit - 1) >> kFractionBits << kFractionBits;
  const int exponent =
      std::max(static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> 52) - 1023, kLeastExponent);
  if (exponent > 1 - kLeastExponent) return kInfinity;
  // In the sum, the last bit of a double is the last bit of the format, so the addition does the rounding.
  const auto shifter = static_cast<std::uint64_t>(exponent + 1023 + 52 - kFractionBits) << 52;
  const auto units = std::bit_cast<std::uint64_t>(magnitude + std::bit_cast<double>(shifter)) - shifter;
  return static_cast<unsigned>(((exponent - kLeastExponent) << kFractionBits) + units);
}

/// What to add to the bits of `nearest` to round `value` the other way.
int correction(double value, double nearest, Rounding rounding) {
  const bool away = rounding == (std::signbit(value) ? Rounding::rd : Rounding::ru);
  if (away) return std::abs(nearest) < std::abs(value) ? 1 : 0;
  return std::abs(nearest) > std::abs(value) ? -1 : 0;
}

}  // namespace

extern "C" {

float grite_widen(Format format, unsigned short bits) {
  if (format == Format::bf16) return std::bit_cast<float>(std::uint32_t{bits} << 16);
  const std::uint32_t magnitude = bits & (kSignBit - 1);
  const float value = magnitude >= 0x7c00  ? std::bit_cast<float>(magnitude << 13 | 0x7f800000)
                      : magnitude >= 0x400 ? std::bit_cast<float>((magnitude << 13) + (112U << 23))
                                           : static_cast<float>(magnitude) * 0x1p-24F;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) | (bits & kSignBit) << 16);
}

unsigned short grite_narrow(Format format, double value, Rounding rounding) {
  if (std::isnan(value)) return kSignBit - 1;
  const double magnitude = std::abs(value);
  const auto bits = static_cast<unsigned short>(
      (format == Format::f16 ? nearest_bits<10>(magnitude) : nearest_bits<7>(magnitude)) |
      (std::signbit(value) ? kSignBit : 0));
  if (rounding == Rounding::rn) return bits;
  return static_cast<unsigned short>(bits + correction(value, grite_widen(format, bits), rounding));
}

float grite_round(double value, Rounding rounding) {
  const auto nearest = static_cast<float>(value);
  if (rounding == Rounding::rn) return nearest;
  return std::bit_cast<float>(std::bit_cast<std::int32_t>(nearest) + correction(value, nearest, rounding));
}

double grite_inverse_erfc(double value) {
  if (!(value > 0 && value < 2)) return value == 0 ? HUGE_VAL : value == 2 ? -HUGE_VAL : std::nan("");
  if (value >= 1) return value == 1 ? 0 : -grite_inverse_erfc(2 - value);
  double low = 0;
  double high = 28;
  for (int i = 0; i < 64; ++i) (std::erfc((low + high) / 2) > value ? low : high) = (low + high) / 2;
  return low;
}
}

}  // namespace grite::kernels::cpu
