#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/cpu/symbols.h"
#include "kernels/cpu/worker/access.h"
#include "kernels/cpu/worker/guarded_pages.h"

namespace grite::kernels::cpu {

struct BufferName {
  std::string name;
  std::size_t element_size = 0;
};

/// The candidate's code, and all memory that it may use besides its stack.
class Memory {
 public:
  using Entry = void (*)(int launch);

  /// Runs the module's constructors. `elf` is the content of the file at `path`.
  void load(const std::string& path, std::string_view elf, const std::vector<BufferName>& buffers);
  /// Chooses the kernel that runs next, by the number of its slot. Empty: the module has only one.
  Entry select(std::string_view slot);

  /// Takes a job's buffers and dims in, and puts `__device__` variables back as they were loaded.
  void begin_job(const Job& job);
  void end_job(const Job& job) const;
  void begin_launch(std::size_t dynamic_shared_bytes);
  void poison_shared(std::byte poison) const;
  void forget_histories();

  /// Null unless one region holds all these bytes.
  Region* find(std::uintptr_t address, std::size_t size) {
    for (Region& region : regions_) {
      const std::size_t offset = address - region.begin;
      if (offset < region.size) return size <= region.size - offset ? &region : nullptr;
    }
    return nullptr;
  }

  /// Null if none is near enough to have been meant.
  const Region* nearest(std::uintptr_t address) const;
  /// `verb` is `reads` or `writes`.
  [[noreturn]] void report_stray(std::uintptr_t address, std::size_t size, std::string_view verb,
                                 Site site) const;

  Site site_of(const void* instruction) const {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(instruction) - module_begin_;
    return offset < module_size_ ? static_cast<Site>(offset) : 0;
  }

 private:
  void add_segments(const void* within);

  /// The buffers, then dynamic shared memory, the `__shared__` variables of the chosen kernel, and the rest.
  std::vector<Region> regions_;
  std::vector<GuardedPages> buffers_;
  /// Where `__device__` variables are, and their first values.
  std::vector<std::pair<std::byte*, std::vector<std::byte>>> variables_;
  void* module_ = nullptr;
  std::vector<Symbols::Variable> shared_;
  std::byte* shared_block_ = nullptr;
  /// How many regions are not of `shared_`.
  std::size_t lasting_regions_ = 0;
  std::string slot_;
  Entry entry_ = nullptr;
  std::uintptr_t module_begin_ = 0;
  std::size_t module_size_ = 0;
};

}  // namespace grite::kernels::cpu
