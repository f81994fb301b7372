#include "kernels/gate/instructions.h"

#include <array>
#include <cstring>
#include <vector>

namespace grite::kernels::gate {
namespace {

struct Field {
  unsigned first;
  unsigned bits;
};

constexpr Field kOpcode{0, 9};
/// Which operand, if any, is an immediate (2, 4) or in a constant bank (3, 5).
constexpr Field kOperands{9, 3};
constexpr Field kDestination{16, 8};
constexpr Field kIndexRegister{24, 8};
constexpr Field kImmediate{32, 32};
constexpr Field kAddressOffset{40, 24};
constexpr Field kBank{54, 5};
constexpr Field kLoadWidth{73, 3};
constexpr Field kShift{75, 5};
constexpr Field kScheduling{105, 23};

constexpr std::uint64_t kMove = 0x002;
constexpr std::uint64_t kShiftAndAdd = 0x011;
/// The opcodes below it compute.
constexpr std::uint64_t kNop = 0x118;
constexpr std::uint64_t kBranch = 0x147;
constexpr std::uint64_t kFirstMemoryAccess = 0x180;
constexpr std::uint64_t kLastMemoryAccess = 0x1a9;
constexpr std::uint64_t kLoadConstant = 0x182;
constexpr std::uint64_t kLoadUniformConstant = 0x1ac;

constexpr std::uint64_t kZeroRegister = 0xff;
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

/// Where an instruction has an offset in the table of addresses.
struct TableRead {
  std::size_t index = 0;
  Field offset{};
  bool is_through_register = false;
};

/// A call moves its function's offset to a register, and loads through that. Absent for any other such load.
std::optional<std::vector<TableRead>> table_reads(std::string_view code) {
  std::map<std::uint64_t, std::size_t> last_move_to;
  std::vector<TableRead> reads;
  for (std::size_t i = 0; i < code.size() / kInstructionBytes; ++i) {
    const Instruction one(code, i);
    if (one.get(kOpcode) == kMove && one.get(kOperands) == 4) last_move_to[one.get(kDestination)] = i;
    const std::optional<Field> operand = one.address_operand();
    if (!operand) continue;
    if (one.get(kOpcode) < kNop || one.get(kIndexRegister) == kZeroRegister) {
      reads.push_back({i, *operand});
      continue;
    }
    const auto move = last_move_to.find(one.get(kIndexRegister));
    if (one.get(kOpcode) != kLoadConstant || one.get(*operand) != 0 || move == last_move_to.end())
      return std::nullopt;
    reads.push_back({move->second, kImmediate, true});
  }
  return reads;
}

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

std::optional<std::set<std::uint64_t>> loaded_addresses(std::string_view code,
                                                        const std::set<std::uint64_t>& functions) {
  const auto reads = table_reads(code);
  if (!reads) return std::nullopt;
  std::set<std::uint64_t> offsets;
  for (const TableRead& read : *reads) {
    const Instruction one(code, read.index);
    const std::uint64_t offset = one.get(read.offset) / kAddressBytes * kAddressBytes;
    if (read.is_through_register && !functions.contains(offset)) return std::nullopt;
    offsets.insert(offset);
    if (one.get(kLoadWidth) == kSixteenBytes) offsets.insert(offset + kAddressBytes);
  }
  return offsets;
}

void move_addresses(std::string& code, const std::map<std::uint64_t, std::uint64_t>& places) {
  const std::string before = code;
  for (const TableRead& read : table_reads(before).value_or(std::vector<TableRead>())) {
    Instruction one(before, read.index);
    const std::uint64_t within = one.get(read.offset) % kAddressBytes;
    const auto place = places.find(one.get(read.offset) - within);
    if (place == places.end()) continue;
    one.set(read.offset, place->second + within);
    one.store(code, read.index);
  }
}

}  // namespace grite::kernels::gate
