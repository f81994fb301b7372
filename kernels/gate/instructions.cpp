#include "kernels/gate/instructions.h"

#include <array>
#include <cstring>
#include <optional>

namespace grite::kernels::gate {
namespace {

struct Field {
  unsigned first;
  unsigned bits;
};

constexpr Field kOpcode{0, 9};
/// Which operand, if any, is an immediate (2, 4) or in a constant bank (3, 5).
constexpr Field kOperands{9, 3};
constexpr Field kImmediate{32, 32};
constexpr Field kAddressOffset{40, 24};
constexpr Field kBank{54, 5};
constexpr Field kLoadWidth{73, 3};
constexpr Field kShift{75, 5};
constexpr Field kScheduling{105, 23};

constexpr std::uint64_t kShiftAndAdd = 0x011;
/// The opcodes below it compute.
constexpr std::uint64_t kNop = 0x118;
constexpr std::uint64_t kBranch = 0x147;
constexpr std::uint64_t kFirstMemoryAccess = 0x180;
constexpr std::uint64_t kLastMemoryAccess = 0x1a9;
constexpr std::uint64_t kLoadConstant = 0x182;
constexpr std::uint64_t kLoadUniformConstant = 0x1ac;

constexpr std::uint64_t kAddressBank = 4;
constexpr std::uint64_t kSixteenBytes = 6;
constexpr std::size_t kInstructionBytes = 16;

class Instruction {
 public:
  Instruction(std::string_view code, std::size_t index) {
    std::memcpy(words_.data(), &code[index * kInstructionBytes], kInstructionBytes);
  }

  void store(std::string& code, std::size_t index) const {
    std::memcpy(&code[index * kInstructionBytes], words_.data(), kInstructionBytes);
  }

  std::uint64_t get(Field field) const {
    return (words_[field.first / 64] >> (field.first % 64)) & mask(field);
  }

  void set(Field field, std::uint64_t value) {
    words_[field.first / 64] ^= ((get(field) ^ value) & mask(field)) << (field.first % 64);
  }

  /// Where it has the offset that it reads in the table of addresses, if it does.
  std::optional<Field> address_operand() const {
    const std::uint64_t opcode = get(kOpcode);
    if ((get(kOperands) != 3 && get(kOperands) != 5) || get(kBank) != kAddressBank) return std::nullopt;
    if (opcode == kLoadUniformConstant) return Field{37, 17};
    return opcode < kNop || opcode == kLoadConstant ? std::optional(Field{38, 16}) : std::nullopt;
  }

 private:
  static std::uint64_t mask(Field field) { return (std::uint64_t{1} << field.bits) - 1; }

  std::array<std::uint64_t, 2> words_{};
};

}  // namespace

std::int64_t instruction_count(std::string_view code) {
  return static_cast<std::int64_t>(code.size() / kInstructionBytes);
}

std::string_view without_padding(std::string_view code) {
  std::size_t count = code.size() / kInstructionBytes;
  const auto ends_with = [&](std::uint64_t opcode) {
    return count > 0 && Instruction(code, count - 1).get(kOpcode) == opcode;
  };
  while (ends_with(kNop)) --count;
  if (ends_with(kBranch)) --count;
  return code.substr(0, count * kInstructionBytes);
}

std::string without_numbers(std::string_view code) {
  std::string blanked(code);
  for (std::size_t i = 0; i < code.size() / kInstructionBytes; ++i) {
    Instruction one(code, i);
    const std::uint64_t opcode = one.get(kOpcode);
    if (opcode < kNop && (one.get(kOperands) == 2 || one.get(kOperands) == 4)) one.set(kImmediate, 0);
    if (opcode >= kFirstMemoryAccess && opcode <= kLastMemoryAccess && opcode != kLoadConstant)
      one.set(kAddressOffset, 0);
    if (opcode == kShiftAndAdd) one.set(kShift, 0);
    one.set(kScheduling, 0);
    one.store(blanked, i);
  }
  return blanked;
}

std::set<std::uint64_t> loaded_addresses(std::string_view code) {
  std::set<std::uint64_t> offsets;
  for (std::size_t i = 0; i < code.size() / kInstructionBytes; ++i) {
    const Instruction one(code, i);
    const std::optional<Field> operand = one.address_operand();
    if (!operand) continue;
    const std::uint64_t offset = one.get(*operand) / kAddressBytes * kAddressBytes;
    offsets.insert(offset);
    if (one.get(kLoadWidth) == kSixteenBytes) offsets.insert(offset + kAddressBytes);
  }
  return offsets;
}

void move_addresses(std::string& code, const std::map<std::uint64_t, std::uint64_t>& places) {
  for (std::size_t i = 0; i < code.size() / kInstructionBytes; ++i) {
    Instruction one(code, i);
    const std::optional<Field> operand = one.address_operand();
    if (!operand) continue;
    const std::uint64_t within = one.get(*operand) % kAddressBytes;
    const auto place = places.find(one.get(*operand) - within);
    if (place == places.end()) continue;
    one.set(*operand, place->second + within);
    one.store(code, i);
  }
}

}  // namespace grite::kernels::gate
