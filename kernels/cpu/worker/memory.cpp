#include "kernels/cpu/worker/memory.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <cstring>

namespace grite::kernels::cpu {

constexpr std::size_t kMostArguments = 256;
constexpr std::size_t kMostDynamicShared = std::size_t{228} << 10;

extern "C" {
std::array<std::int32_t, kMostArguments> grite_dims;
std::array<std::byte*, kMostArguments> grite_buffers;
alignas(1024) std::array<std::byte, kMostDynamicShared> grite_dynamic_shared;
}

namespace {

/// Wide, so that a stray index does not reach another buffer.
constexpr std::size_t kBufferGuard = std::size_t{64} << 20;

Region region_at(const void* start, std::size_t size, Region::Kind kind, std::string name) {
  return {
      .begin = reinterpret_cast<std::uintptr_t>(start), .size = size, .kind = kind, .name = std::move(name)};
}

std::size_t distance(const Region& region, std::uintptr_t address) {
  if (address < region.begin) return region.begin - address;
  return address - std::min(address, region.begin + region.size);
}

}  // namespace

std::string Region::describe(std::uintptr_t address) const {
  const auto offset = static_cast<std::ptrdiff_t>(address - begin);
  const auto stride = static_cast<std::ptrdiff_t>(element_size);
  if (stride != 0 && offset % stride == 0) return fmt::format("{}[{}]", name, offset / stride);
  return fmt::format("byte {} of {}", offset, name);
}

void Memory::load(const std::string& path, std::string_view elf, const std::vector<BufferName>& buffers) {
  module_ = ::dlopen(path.c_str(), RTLD_NOW);
  void* entry = module_ != nullptr ? ::dlsym(module_, "grite_launch") : nullptr;
  auto* anchor = entry != nullptr ? static_cast<std::byte*>(::dlsym(module_, "grite_anchor")) : nullptr;
  if (anchor == nullptr) {
    judge().fail(fmt::format("cannot load the compiled kernel: {}", ::dlerror()),
                 "the cache must be on a file system that lets programs run");
  }
  for (const auto& [name, element_size] : buffers) {
    regions_.push_back({.name = name, .element_size = element_size});
    buffers_.emplace_back(kBufferGuard);
  }
  regions_.push_back(region_at(&grite_dynamic_shared, 0, Region::Kind::shared, "dynamic shared memory"));
  shared_ = read_symbols(elf).shared;
  const auto known = std::ranges::find(shared_, "grite_anchor", &Symbols::Variable::name);
  if (known == shared_.end())
    judge().fail("the compiled kernel has no symbols", "the linker must not strip them");
  shared_block_ = anchor - known->offset;
  shared_.erase(known);
  add_segments(entry);
  for (const Index* index : {&threadIdx, &blockIdx, &blockDim, &gridDim})
    regions_.push_back(region_at(index, sizeof *index, Region::Kind::constant, "a built-in variable"));
  regions_.push_back(region_at(&grite_dims, sizeof grite_dims, Region::Kind::constant, "the dims"));
  regions_.push_back(
      region_at(&grite_buffers, sizeof grite_buffers, Region::Kind::constant, "the arguments"));
  lasting_regions_ = regions_.size();
}

Memory::Entry Memory::select(std::string_view slot) {
  if (entry_ != nullptr && slot == slot_) return entry_;
  slot_ = slot;
  entry_ = reinterpret_cast<Entry>(::dlsym(module_, ("grite_launch" + slot_).c_str()));
  if (entry_ == nullptr) judge().fail("the compiled kernel has no entry " + slot_);
  const auto first = static_cast<std::ptrdiff_t>(buffers_.size() + 1);
  auto at = regions_.erase(
      regions_.begin() + first,
      regions_.begin() + first + static_cast<std::ptrdiff_t>(regions_.size() - lasting_regions_));
  for (const auto& [name, offset, size, owner] : shared_) {
    if (!slot.empty() && owner && std::to_string(*owner) != slot) continue;
    at = regions_.insert(
             at, region_at(shared_block_ + offset, size, Region::Kind::shared, "__shared__ " + name)) +
         1;
  }
  return entry_;
}

void Memory::add_segments(const void* within) {
  Dl_info info{};
  ::dladdr(within, &info);
  auto* base = static_cast<std::byte*>(info.dli_fbase);
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(base);
  module_begin_ = reinterpret_cast<std::uintptr_t>(base);
  for (const auto& segment :
       std::span(reinterpret_cast<const Elf64_Phdr*>(base + header->e_phoff), header->e_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    std::byte* start = base + segment.p_vaddr;
    module_size_ = segment.p_vaddr + segment.p_memsz;
    if ((segment.p_flags & PF_W) == 0) {
      regions_.push_back(region_at(start, segment.p_memsz, Region::Kind::constant, "the kernel's constants"));
    } else {
      regions_.push_back(region_at(start, segment.p_memsz, Region::Kind::global, "the __device__ variables"));
      variables_.emplace_back(start, std::vector(start, start + segment.p_memsz));
    }
  }
}

void Memory::begin_job(const Job& job) {
  if (job.buffers.size() != buffers_.size() || std::max(job.dims.size(), buffers_.size()) > kMostArguments)
    judge().fail(fmt::format("a kernel may have {} buffers and as many dims", kMostArguments));
  std::ranges::copy(job.dims, grite_dims.begin());
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    grite_buffers[i] = buffers_[i].resize(job.buffers[i].size());
    std::ranges::copy(job.buffers[i], grite_buffers[i]);
    regions_[i].begin = reinterpret_cast<std::uintptr_t>(grite_buffers[i]);
    regions_[i].size = job.buffers[i].size();
  }
  if (!job.keep_variables) {
    for (const auto& [start, first_values] : variables_) std::ranges::copy(first_values, start);
  }
}

void Memory::end_job(const Job& job) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    std::copy_n(regions_[i].bytes(), regions_[i].size, job.buffers[i].begin());
}

void Memory::begin_launch(std::size_t dynamic_shared_bytes) {
  if (dynamic_shared_bytes > kMostDynamicShared)
    judge().fail(fmt::format("a launch may have {} bytes of dynamic shared memory", kMostDynamicShared));
  regions_[buffers_.size()].size = dynamic_shared_bytes;
}

void Memory::poison_shared(std::byte poison) const {
  for (const Region& region : regions_) {
    if (region.kind == Region::Kind::shared) std::fill_n(region.bytes(), region.size, poison);
  }
}

void Memory::forget_histories() {
  for (Region& region : regions_) region.histories.clear();
}

const Region* Memory::nearest(std::uintptr_t address) const {
  const Region* best = nullptr;
  for (const Region& region : regions_) {
    if (region.kind == Region::Kind::constant) continue;
    const std::size_t reach = region.element_size != 0 ? kBufferGuard : kSharedSpacing;
    if (distance(region, address) > reach) continue;
    if (best == nullptr || distance(region, address) < distance(*best, address)) best = &region;
  }
  return best;
}

void Memory::report_stray(std::uintptr_t address, std::size_t size, std::string_view verb, Site site) const {
  const Region* region = nearest(address);
  if (region == nullptr) {
    blame_thread(Fault::out_of_bounds, fmt::format("{} memory outside every buffer", verb), site,
                 address < kSharedSpacing ? ", through a null pointer" : "");
  }
  const std::string width =
      size <= region->element_size || size == 0 ? "" : fmt::format("{} bytes at ", size);
  const std::size_t count = region->size / std::max<std::size_t>(region->element_size, 1);
  blame_thread(Fault::out_of_bounds, fmt::format("{} {}{}", verb, width, region->describe(address)), site,
               fmt::format(", but {} has {} {}{}", region->name, count,
                           region->element_size != 0 ? "element" : "byte", count == 1 ? "" : "s"));
}

}  // namespace grite::kernels::cpu
