#include "kernels/cpu/symbols.h"

#include <cxxabi.h>
#include <elf.h>

#include <cstdlib>
#include <cstring>
#include <memory>

namespace grite::kernels::cpu {
namespace {

/// All zero past the end.
template <typename Record>
Record record_at(std::string_view elf, std::size_t table, std::size_t index) {
  Record record{};
  const std::size_t offset = table + index * sizeof record;
  if (offset <= elf.size() && sizeof record <= elf.size() - offset)
    std::memcpy(&record, elf.data() + offset, sizeof record);
  return record;
}

std::string name_at(std::string_view elf, std::size_t offset) {
  const std::string_view rest = elf.substr(std::min(offset, elf.size()));
  return std::string(rest.substr(0, rest.find('\0')));
}

}  // namespace

std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return name ? name.get() : symbol;
}

Symbols read_symbols(std::string_view elf) {
  Symbols symbols;
  const auto header = record_at<Elf64_Ehdr>(elf, 0, 0);
  for (std::size_t section = 0; section < header.e_shnum; ++section) {
    const auto table = record_at<Elf64_Shdr>(elf, header.e_shoff, section);
    if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
    const auto names = record_at<Elf64_Shdr>(elf, header.e_shoff, table.sh_link);
    for (std::size_t i = 1; i < std::min<std::size_t>(table.sh_size, elf.size()) / sizeof(Elf64_Sym); ++i) {
      const auto symbol = record_at<Elf64_Sym>(elf, table.sh_offset, i);
      const std::string name = name_at(elf, names.sh_offset + symbol.st_name);
      if (table.sh_type == SHT_DYNSYM) {
        if (symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL)
          symbols.imports.push_back(name);
      } else if (ELF64_ST_TYPE(symbol.st_info) == STT_TLS && symbol.st_size > 0) {
        const std::string scoped = demangle(name);
        symbols.shared.push_back({scoped.substr(scoped.rfind(':') + 1), symbol.st_value, symbol.st_size});
        if (const std::size_t at = scoped.find(kSlotPrefix); at != std::string::npos)
          symbols.shared.back().slot = std::strtoul(scoped.c_str() + at + kSlotPrefix.size(), nullptr, 10);
      }
    }
  }
  return symbols;
}

}  // namespace grite::kernels::cpu
