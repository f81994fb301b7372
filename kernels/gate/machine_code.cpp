#include "kernels/gate/machine_code.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "grite/base/error.h"

namespace grite::kernels::gate {
namespace {

using Instruction = std::array<std::uint64_t, 2>;

/// An opcode is the low 9 bits. The next 3 say which operand, if any, is an immediate.
constexpr std::uint64_t kOpcodeMask = 0x1ff;
constexpr std::uint64_t kNop = 0x118;
constexpr std::uint64_t kBranch = 0x147;
constexpr std::uint64_t kShiftAndAdd = 0x011;
constexpr std::uint64_t kLoadConstant = 0x182;

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    throw Error(Exit::environment, "cannot read NVRTC's machine code", "delete grite's cache, and try again");
  return bytes.substr(offset, size);
}

template <typename T>
T record_at(std::string_view bytes, std::uint64_t offset) {
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

/// A kernel ends with a branch to itself, and then with NOPs up to its alignment.
std::string_view without_padding(std::string_view code) {
  const auto ends_with = [&](std::uint64_t opcode) {
    return !code.empty() &&
           (record_at<Instruction>(code, code.size() - sizeof(Instruction))[0] & kOpcodeMask) == opcode;
  };
  while (ends_with(kNop)) code.remove_suffix(sizeof(Instruction));
  if (ends_with(kBranch)) code.remove_suffix(sizeof(Instruction));
  return code;
}

Instruction without_numbers(Instruction bits) {
  constexpr std::uint64_t kImmediate = ~std::uint64_t{0} << 32;
  constexpr std::uint64_t kAddressOffset = ~std::uint64_t{0} << 40;
  constexpr std::uint64_t kShift = std::uint64_t{0x1f} << 11;
  constexpr std::uint64_t kScheduling = ~std::uint64_t{0} << 41;
  const std::uint64_t opcode = bits[0] & kOpcodeMask;
  const std::uint64_t operands = (bits[0] >> 9) & 7;
  const bool computes = opcode < 0x118;
  const bool moves_data = opcode >= 0x180 && opcode <= 0x1a9 && opcode != kLoadConstant;
  if (computes && (operands == 2 || operands == 4)) bits[0] &= ~kImmediate;
  if (moves_data) bits[0] &= ~kAddressOffset;
  if (opcode == kShiftAndAdd) bits[1] &= ~kShift;
  bits[1] &= ~kScheduling;
  return bits;
}

/// The records of a `.nv.info` section, less the two kinds that hold the index of a symbol.
std::string without_symbols(std::string_view info) {
  struct Head {
    std::uint8_t format, kind;
    std::uint16_t size;
  };
  constexpr std::uint8_t kHasSize = 4;
  constexpr std::uint8_t kParameterBank = 0x0a;
  constexpr std::uint8_t kExternals = 0x0f;
  std::string kept;
  while (!info.empty()) {
    const auto head = record_at<Head>(info, 0);
    const std::string_view record = slice(info, 0, sizeof head + (head.format == kHasSize ? head.size : 0));
    if (head.kind != kParameterBank && head.kind != kExternals) kept += record;
    info.remove_prefix(record.size());
  }
  return kept;
}

class Cubin {
 public:
  explicit Cubin(std::string_view bytes) : bytes_(bytes.starts_with(ELFMAG) ? bytes : std::string_view()) {
    const auto header = record_at<Elf64_Ehdr>(bytes_, 0);
    for (std::size_t i = 0; i < header.e_shnum; ++i)
      sections_.push_back(record_at<Elf64_Shdr>(bytes_, header.e_shoff + (i * header.e_shentsize)));
    names_ = header.e_shstrndx;
  }

  MachineCode read() const {
    constexpr std::string_view kParameters = ".nv.constant0.";
    MachineCode code;
    for (const Elf64_Shdr& section : sections_) {
      if (const std::string_view name = name_of(section); name.starts_with(kParameters))
        code.kernels.try_emplace(std::string(name.substr(kParameters.size())));
    }
    for (const Elf64_Shdr& section : sections_) {
      const auto [kind, symbol] = kind_and_symbol(name_of(section));
      const auto owner = code.kernels.find(symbol);
      if (owner == code.kernels.end()) {
        if (is_loaded(kind)) code.variables += spelt(kind, section);
      } else if (kind == ".text") {
        owner->second.instructions = without_padding(contents(section));
      } else if (kind == ".nv.info") {
        owner->second.attributes += without_symbols(contents(section));
      } else if (kind == ".nv.shared") {
        owner->second.attributes += spelt(kind, section);
      } else if (is_loaded(kind) && kind != ".nv.constant0") {
        owner->second.constants += spelt(kind, section);
      }
    }
    return code;
  }

 private:
  /// A kernel's sections are named as in `.nv.info.SYMBOL`. The symbol of any other is empty.
  static std::pair<std::string_view, std::string_view> kind_and_symbol(std::string_view name) {
    const std::size_t dot = name.rfind('.');
    const std::string_view kind = name.substr(0, dot);
    const bool has_symbol = kind.ends_with(".text") || kind == ".nv.info" || kind == ".nv.shared" ||
                            kind.find(".nv.constant") != std::string_view::npos;
    return has_symbol ? std::pair(kind, name.substr(dot + 1)) : std::pair(name, std::string_view());
  }

  /// Code, variables, or the addresses that the driver writes into them.
  static bool is_loaded(std::string_view kind) {
    if (kind.starts_with(".rel")) kind.remove_prefix(std::min(kind.find('.', 1), kind.size()));
    return kind == ".text" || kind.starts_with(".nv.constant") || kind.starts_with(".nv.global");
  }

  std::string_view contents(const Elf64_Shdr& section) const {
    return section.sh_type == SHT_NOBITS ? "" : slice(bytes_, section.sh_offset, section.sh_size);
  }

  std::string_view text_at(std::size_t table, std::size_t offset) const {
    const std::string_view texts = contents(sections_.at(table));
    return slice(texts, offset, texts.find('\0', offset) - offset);
  }

  std::string_view name_of(const Elf64_Shdr& section) const { return text_at(names_, section.sh_name); }

  std::string spelt(std::string_view kind, const Elf64_Shdr& section) const {
    if (section.sh_size == 0) return {};
    std::string text = fmt::format("{} {} ", kind, section.sh_size);
    if (section.sh_type != SHT_REL && section.sh_type != SHT_RELA) return text.append(contents(section));
    const bool has_addends = section.sh_type == SHT_RELA;
    const Elf64_Shdr& symbols = sections_.at(section.sh_link);
    for (std::size_t at = 0; at < section.sh_size; at += has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel)) {
      const auto entry = record_at<Elf64_Rel>(contents(section), at);
      const auto symbol = record_at<Elf64_Sym>(contents(symbols), ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym));
      const bool is_external = symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= sections_.size();
      text += fmt::format("{} {} {} {} {};", entry.r_offset, ELF64_R_TYPE(entry.r_info),
                          is_external ? text_at(symbols.sh_link, symbol.st_name)
                                      : kind_and_symbol(name_of(sections_[symbol.st_shndx])).first,
                          symbol.st_value, has_addends ? record_at<Elf64_Rela>(contents(section), at).r_addend : 0);
    }
    return text;
  }

  std::string_view bytes_;
  std::vector<Elf64_Shdr> sections_;
  std::size_t names_ = 0;
};

}  // namespace

std::int64_t Routine::instruction_count() const {
  return static_cast<std::int64_t>(instructions.size() / sizeof(Instruction));
}

std::string Routine::outline() const {
  std::string bytes = instructions;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Instruction)) {
    const Instruction bits = without_numbers(record_at<Instruction>(bytes, at));
    std::memcpy(&bytes[at], bits.data(), sizeof bits);
  }
  return bytes;
}

MachineCode read_machine_code(std::string_view cubin) {
  return Cubin(cubin).read();
}

}  // namespace grite::kernels::gate
