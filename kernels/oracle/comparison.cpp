#include "kernels/oracle/comparison.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace grite::kernels {
namespace {

std::uint64_t bits_of(Element element, Filling filling) {
  const bool is_nan = filling == Filling::nan;
  if (filling == Filling::zero) return 0;
  switch (element) {
    case Element::f32:
      return is_nan ? 0x7fa5'c3d1 : 0x7e25'c3d1;
    case Element::f16:
      return is_nan ? 0x7d5a : 0x7b5a;
    case Element::bf16:
      return is_nan ? 0x7fa5 : 0x7e25;
    case Element::f64:
      return is_nan ? 0x7ff5'c3d1'a5c3'd1a5 : 0x7e25'c3d1'a5c3'd1a5;
    default:
      return 0x5da5'c3d1'5da5'c3d1;
  }
}

bool accepts(const Expected& expected, double got) {
  if (std::isnan(expected.value)) return std::isnan(got);
  return got == expected.value || std::fabs(got - expected.value) <= expected.bound;
}

}  // namespace

Bytes filled(Element element, std::size_t count, Filling filling) {
  Bytes bytes(count * size_of(element));
  if (count == 0) return bytes;
  const std::uint64_t bits = bits_of(element, filling);
  std::memcpy(bytes.data(), &bits, size_of(element));
  for (std::size_t done = size_of(element); done < bytes.size(); done *= 2) {
    std::memcpy(bytes.data() + done, bytes.data(), std::min(done, bytes.size() - done));
  }
  return bytes;
}

Bytes encoded(Element element, std::span<const double> values) {
  Bytes bytes(values.size() * size_of(element));
  for (std::size_t i = 0; i < values.size(); ++i) store(element, bytes.data(), i, values[i]);
  return bytes;
}

Comparison compare(Element element, const Bytes& got, std::span<const Expected> expected, Filling filling) {
  const std::size_t size = size_of(element);
  const std::uint64_t bits = bits_of(element, filling);
  Comparison result;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double value = load(element, got.data(), i);
    const bool is_judged = std::isfinite(expected[i].bound);
    const bool is_wrong = is_judged && !accepts(expected[i], value);
    result.unjudged += is_judged ? 0 : 1;
    if (is_judged && !accepts(expected[i], 0)) result.zeros_would_pass = false;
    if (!is_wrong && !std::isnan(value)) continue;
    if (filling != Filling::zero && std::memcmp(got.data() + (i * size), &bits, size) == 0) {
      result.unwritten.push_back(i);
    } else if (is_wrong) {
      result.wrong.push_back(i);
    }
  }
  return result;
}

std::vector<std::size_t> changed_elements(Element element, const Bytes& before, const Bytes& after) {
  std::vector<std::size_t> changed;
  if (before.empty() || std::memcmp(before.data(), after.data(), before.size()) == 0) return changed;
  const std::size_t size = size_of(element);
  for (std::size_t i = 0; i < before.size(); i += size) {
    if (std::memcmp(&before[i], &after[i], size) != 0) changed.push_back(i / size);
  }
  return changed;
}

}  // namespace grite::kernels
