#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace grite::kernels {

/// The type of a buffer's elements. The first three can be the dtype under test.
enum class Element : std::uint8_t { f32, f16, bf16, f64, i32, u32, i64, u8 };

std::size_t size_of(Element element);
/// `f16`
std::string_view name_of(Element element);
/// `__half`
std::string_view cuda_type_of(Element element);
/// By either name, or another usual spelling such as `half` or `unsigned int`.
std::optional<Element> parse_element(std::string_view text);

/// The element at `index` of `bytes`, exactly.
double load(Element element, const std::byte* bytes, std::size_t index);
/// Stores `value`, rounded to nearest even.
void store(Element element, std::byte* bytes, std::size_t index, double value);

}  // namespace grite::kernels
