#include "kernels/format/element.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace grite::kernels {
namespace {

struct ElementFacts {
  std::string_view name;
  std::string_view cuda_type;
  std::size_t size;
};

constexpr std::array<ElementFacts, 8> kElementFacts{{{"f32", "float", 4},
                                                     {"f16", "__half", 2},
                                                     {"bf16", "__nv_bfloat16", 2},
                                                     {"f64", "double", 8},
                                                     {"i32", "int", 4},
                                                     {"u32", "unsigned", 4},
                                                     {"i64", "long long", 8},
                                                     {"u8", "unsigned char", 1}}};

constexpr auto kOtherSpellings = std::to_array<std::pair<std::string_view, Element>>(
    {{"fp32", Element::f32},      {"float32", Element::f32}, {"half", Element::f16},
     {"fp16", Element::f16},      {"float16", Element::f16}, {"nv_bfloat16", Element::bf16},
     {"bfloat16", Element::bf16}, {"fp64", Element::f64},    {"float64", Element::f64},
     {"int32_t", Element::i32},   {"int32", Element::i32},   {"unsigned int", Element::u32},
     {"uint32_t", Element::u32},  {"uint32", Element::u32},  {"uint", Element::u32},
     {"int64_t", Element::i64},   {"int64", Element::i64},   {"long", Element::i64},
     {"uint8_t", Element::u8},    {"uint8", Element::u8},    {"long long int", Element::i64}});

/// A 16-bit binary float with `Fraction` stored bits of significand.
template <int Fraction>
struct ShortFloat {
  static constexpr int kBias = (1 << (14 - Fraction)) - 1;
  static constexpr std::uint64_t kInfinity = std::uint64_t{(2 * kBias) + 1} << Fraction;
  static constexpr std::uint64_t kRebias = std::uint64_t{1023 - kBias} << 52;
  static constexpr int kDropped = 52 - Fraction;
  static constexpr double kLeast = std::bit_cast<double>(std::uint64_t{1024 - kBias - Fraction} << 52);

  static double widen(std::uint16_t bits) {
    const std::uint64_t magnitude = bits & 0x7fffU;
    if (magnitude > kInfinity) return std::numeric_limits<double>::quiet_NaN();
    auto value = std::bit_cast<double>((magnitude << kDropped) + kRebias);
    if (magnitude == kInfinity) value = std::numeric_limits<double>::infinity();
    if (magnitude >> Fraction == 0) value = static_cast<double>(magnitude) * kLeast;
    return bits == magnitude ? value : -value;
  }

  static std::uint16_t narrow(double value) {
    if (std::isnan(value)) return 0x7fff;
    const double size = std::fabs(value);
    std::uint64_t magnitude = 0;
    if (size < kLeast * (1 << Fraction)) {
      magnitude = static_cast<std::uint64_t>(std::nearbyint(size / kLeast));
    } else {
      const std::uint64_t bits = std::bit_cast<std::uint64_t>(size) - kRebias;
      const std::uint64_t to_even = (std::uint64_t{1} << (kDropped - 1)) - 1 + ((bits >> kDropped) & 1);
      magnitude = std::min((bits + to_even) >> kDropped, kInfinity);
    }
    return static_cast<std::uint16_t>(magnitude | (std::signbit(value) ? 0x8000U : 0U));
  }
};

template <typename T>
T read_at(const std::byte* bytes, std::size_t index) {
  T value;
  std::memcpy(&value, bytes + (index * sizeof(T)), sizeof(T));
  return value;
}

template <typename T>
void write_at(std::byte* bytes, std::size_t index, T value) {
  std::memcpy(bytes + (index * sizeof(T)), &value, sizeof(T));
}

template <typename T>
T saturated(double value) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  if (value <= static_cast<double>(Limits::min())) return Limits::min();
  return static_cast<T>(std::nearbyint(value));
}

}  // namespace

std::size_t size_of(Element element) {
  return kElementFacts[static_cast<std::size_t>(element)].size;
}

std::string_view name_of(Element element) {
  return kElementFacts[static_cast<std::size_t>(element)].name;
}

std::string_view cuda_type_of(Element element) {
  return kElementFacts[static_cast<std::size_t>(element)].cuda_type;
}

std::optional<Element> parse_element(std::string_view text) {
  if (text.starts_with("std::")) text.remove_prefix(5);
  for (std::size_t i = 0; i < kElementFacts.size(); ++i) {
    if (text == kElementFacts[i].name || text == kElementFacts[i].cuda_type) return static_cast<Element>(i);
  }
  for (const auto& [spelling, element] : kOtherSpellings) {
    if (text == spelling) return element;
  }
  return std::nullopt;
}

double load(Element element, const std::byte* bytes, std::size_t index) {
  switch (element) {
    case Element::f32:
      return read_at<float>(bytes, index);
    case Element::f16:
      return ShortFloat<10>::widen(read_at<std::uint16_t>(bytes, index));
    case Element::bf16:
      return ShortFloat<7>::widen(read_at<std::uint16_t>(bytes, index));
    case Element::f64:
      return read_at<double>(bytes, index);
    case Element::i32:
      return read_at<std::int32_t>(bytes, index);
    case Element::u32:
      return read_at<std::uint32_t>(bytes, index);
    case Element::i64:
      return static_cast<double>(read_at<std::int64_t>(bytes, index));
    case Element::u8:
      break;
  }
  return read_at<std::uint8_t>(bytes, index);
}

void store(Element element, std::byte* bytes, std::size_t index, double value) {
  switch (element) {
    case Element::f32:
      write_at(bytes, index, static_cast<float>(value));
      break;
    case Element::f16:
      write_at(bytes, index, ShortFloat<10>::narrow(value));
      break;
    case Element::bf16:
      write_at(bytes, index, ShortFloat<7>::narrow(value));
      break;
    case Element::f64:
      write_at(bytes, index, value);
      break;
    case Element::i32:
      write_at(bytes, index, saturated<std::int32_t>(value));
      break;
    case Element::u32:
      write_at(bytes, index, saturated<std::uint32_t>(value));
      break;
    case Element::i64:
      write_at(bytes, index, saturated<std::int64_t>(value));
      break;
    case Element::u8:
      write_at(bytes, index, saturated<std::uint8_t>(value));
      break;
  }
}

}  // namespace grite::kernels
