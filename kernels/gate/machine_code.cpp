#include "kernels/gate/machine_code.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "grite/base/error.h"
#include "kernels/gate/instructions.h"

namespace grite::kernels::gate {
namespace {

constexpr std::string_view kGlobals = ".nv.global";
constexpr std::string_view kAddressTable = ".nv.constant4";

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
    const std::optional<std::vector<Relocation>> table = address_table();
    for (const Elf64_Shdr& section : sections_) {
      const auto [kind, symbol] = kind_and_symbol(name_of(section));
      const auto owner = code.kernels.find(symbol);
      if (owner == code.kernels.end()) {
        const bool is_global = kind.starts_with(kGlobals) || kind.ends_with(kAddressTable);
        if (is_loaded(kind) && !(table && is_global)) code.variables += spelt(kind, section);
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
    if (table) add_used_globals(code, *table);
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
    return kind == ".text" || kind.starts_with(".nv.constant") || kind.starts_with(kGlobals);
  }

  std::string_view contents(const Elf64_Shdr& section) const {
    return section.sh_type == SHT_NOBITS ? "" : slice(bytes_, section.sh_offset, section.sh_size);
  }

  std::string_view text_at(std::size_t table, std::size_t offset) const {
    const std::string_view texts = contents(sections_.at(table));
    return slice(texts, offset, texts.find('\0', offset) - offset);
  }

  std::string_view name_of(const Elf64_Shdr& section) const { return text_at(names_, section.sh_name); }

  struct Relocation {
    std::uint64_t offset = 0;
    /// Its type and addend.
    std::string manner;
    Elf64_Sym symbol{};
    /// The section that holds the symbol; or else null, and its name.
    const Elf64_Shdr* home = nullptr;
    std::string_view external;
  };

  static bool has_relocations(const Elf64_Shdr& section) {
    return section.sh_type == SHT_REL || section.sh_type == SHT_RELA;
  }

  std::vector<Relocation> relocations(const Elf64_Shdr& section) const {
    const bool has_addends = section.sh_type == SHT_RELA;
    const Elf64_Shdr& symbols = sections_.at(section.sh_link);
    std::vector<Relocation> all;
    for (std::size_t at = 0; at < section.sh_size;
         at += has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel)) {
      const auto entry = record_at<Elf64_Rel>(contents(section), at);
      const auto symbol =
          record_at<Elf64_Sym>(contents(symbols), ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym));
      const auto addend = has_addends ? record_at<Elf64_Rela>(contents(section), at).r_addend : 0;
      Relocation& added =
          all.emplace_back(entry.r_offset, fmt::format("{} {}", ELF64_R_TYPE(entry.r_info), addend), symbol);
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= sections_.size())
        added.external = text_at(symbols.sh_link, symbol.st_name);
      else
        added.home = &sections_[symbol.st_shndx];
    }
    return all;
  }

  std::string spelt(std::string_view kind, const Elf64_Shdr& section) const {
    if (section.sh_size == 0) return {};
    std::string text = fmt::format("{} {} ", kind, section.sh_size);
    if (!has_relocations(section)) return text.append(contents(section));
    for (const auto& [offset, manner, symbol, home, external] : relocations(section)) {
      text += fmt::format("{} {} {} {};", offset, manner, symbol.st_value,
                          home == nullptr ? external : kind_and_symbol(name_of(*home)).first);
    }
    return text;
  }

  /// What fills the table of addresses, if code can reach a `__device__` variable in no other way.
  std::optional<std::vector<Relocation>> address_table() const {
    std::vector<Relocation> table;
    for (const Elf64_Shdr& section : sections_) {
      const std::string_view kind = kind_and_symbol(name_of(section)).first;
      if (!has_relocations(section) || section.sh_size == 0 || !is_loaded(kind)) continue;
      if (!kind.ends_with(kAddressTable)) return std::nullopt;
      table = relocations(section);
    }
    const auto is_plain = [&](const Relocation& entry) {
      return entry.home == nullptr ||
             (name_of(*entry.home).starts_with(kGlobals) && entry.symbol.st_size > 0);
    };
    if (!std::ranges::all_of(table, is_plain)) return std::nullopt;
    std::ranges::sort(table, {}, &Relocation::offset);
    return table;
  }

  /// NVRTC makes a variable of every `constexpr`. So this adds only those whose address some kernel loads,
  /// and numbers them afresh in the code.
  void add_used_globals(MachineCode& code, const std::vector<Relocation>& table) const {
    std::set<std::uint64_t> all;
    std::set<std::uint64_t> functions;
    for (const Relocation& entry : table) {
      all.insert(entry.offset);
      if (entry.home == nullptr) functions.insert(entry.offset);
    }
    std::set<std::uint64_t> used = functions;
    for (const auto& [symbol, routine] : code.kernels)
      used.merge(loaded_addresses(routine.instructions, functions).value_or(all));
    std::map<std::uint64_t, std::uint64_t> places;
    for (const auto& [offset, manner, symbol, home, external] : table) {
      if (!used.contains(offset)) continue;
      places.emplace(offset, places.size() * kAddressBytes);
      code.variables += fmt::format("{} {} {};", manner, external, symbol.st_size);
      if (home != nullptr && home->sh_type != SHT_NOBITS)
        code.variables += slice(contents(*home), symbol.st_value, symbol.st_size);
    }
    for (auto& [symbol, routine] : code.kernels) move_addresses(routine.instructions, places);
  }

  std::string_view bytes_;
  std::vector<Elf64_Shdr> sections_;
  std::size_t names_ = 0;
};

}  // namespace

MachineCode read_machine_code(std::string_view cubin) {
  return Cubin(cubin).read();
}

}  // namespace grite::kernels::gate
