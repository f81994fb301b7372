// What the candidate calls: by the prelude, by the compiler's instrumentation, and by the linker's --wrap.

#include "kernels/cpu/hooks.h"

#include <fmt/format.h>

#include <cstring>

#include "kernels/cpu/worker/device.h"

#define CALL_SITE device.memory.site_of(static_cast<const char*>(__builtin_return_address(0)) - 1)

namespace grite::kernels::cpu {
namespace {

/// What waiting costs, in accesses.
constexpr int kSwitchCost = 4;

[[noreturn]] void report_misaligned(std::uintptr_t address, std::size_t alignment, Site site) {
  const Region* region = device.memory.nearest(address);
  blame_thread(Fault::misaligned,
               fmt::format("accesses {} as a type that is aligned to {} bytes",
                           region != nullptr ? region->describe(address) : "memory", alignment),
               site,
               fmt::format(", but that address is {} past a multiple of {}", address % alignment, alignment));
}

/// Null for the thread's own stack.
template <bool kWrites>
[[gnu::always_inline]] inline const Region* touch(const volatile void* pointer, std::size_t size,
                                                  Manner manner, Site site) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (device.scheduler.on_stack(address) || !device.running) return nullptr;
  device.step(1, site);
  Region* region = device.memory.find(address, size);
  if (region == nullptr) device.memory.report_stray(address, size, kWrites ? "writes" : "reads", site);
  if (region->kind == Region::Kind::constant) {
    if (kWrites) blame_thread(Fault::out_of_bounds, "writes to " + region->name, site);
  } else if (device.tracks_races) {
    constexpr Site kSiteMask = (1U << 19) - 1;
    const Access access{device.ordering.now(), device.scheduler.thread() & 1023U, manner,
                        (site <= kSiteMask ? site : 0) & kSiteMask};
    kWrites ? device.races.write(*region, address, size, access)
            : device.races.read(*region, address, size, access);
  }
  return region;
}

template <bool kWrites>
void touch_range(const void* pointer, std::size_t size, Site site) {
  if (size > 0) touch<kWrites>(pointer, size, Manner::plain, site);
}

/// Notes a read by which a thread may learn that another has published something.
void note_poll(const Region* region) {
  device.ordering.acquire(device.scheduler.thread());
  if (region != nullptr && region->kind == Region::Kind::global) ++device.polls;
}

template <bool kWrites>
void touch_volatile(const void* pointer, std::size_t size, Site site) {
  if (device.scheduler.on_stack(reinterpret_cast<std::uintptr_t>(pointer)) || !device.running) return;
  device.step(kSwitchCost, site);
  device.scheduler.converge(site);
  const Region* region = touch<kWrites>(pointer, size, Manner::as_volatile, site);
  if (kWrites)
    device.polls = 0;
  else
    note_poll(region);
}

void need_thread(Site site) {
  if (!device.running)
    judge().trap(Fault::mismatch, "the kernel's file runs code as it is loaded" + on_line(site));
  device.step(kSwitchCost, site);
}

/// The start of the record that the alignment sanitizer passes.
struct TypeCheck {
  const char* file;
  std::uint32_t line, column;
  const void* type;
  unsigned char log_alignment;
};

}  // namespace
}  // namespace grite::kernels::cpu

using namespace grite::kernels;
using namespace grite::kernels::cpu;

// NOLINTBEGIN(readability-identifier-naming): the compiler chooses these names.
extern "C" {

int grite_barrier(bool vote, int line) {
  need_thread(CALL_SITE);
  return device.scheduler.barrier(vote, line, CALL_SITE);
}

unsigned long long grite_warp(WarpOp op, unsigned mask, unsigned long long value, unsigned operand,
                              unsigned width) {
  need_thread(CALL_SITE);
  return device.scheduler.collective({op, mask, value, operand, width}, CALL_SITE);
}

unsigned grite_converge() {
  need_thread(CALL_SITE);
  return device.scheduler.converge(CALL_SITE);
}

void grite_fence() {
  need_thread(CALL_SITE);
  device.ordering.fence();
}

unsigned long long grite_atomic_begin(const volatile void* address, unsigned size, bool may_peek) {
  need_thread(CALL_SITE);
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  if (number % size != 0) report_misaligned(number, size, CALL_SITE);
  // Before the access, which what it acquires may order.
  device.ordering.acquire(device.scheduler.thread());
  note_poll(touch<true>(address, size, may_peek ? Manner::atomic_with_peek : Manner::atomic, CALL_SITE));
  unsigned long long bits = 0;
  std::memcpy(&bits, const_cast<const void*>(address), std::min<std::size_t>(size, sizeof bits));
  return bits;
}

void grite_atomic_end(volatile void* address, unsigned size, unsigned long long bits) {
  void* word = const_cast<void*>(address);
  size = std::min<unsigned>(size, sizeof bits);
  // One that changes nothing may be waiting for a lock.
  if (std::memcmp(word, &bits, size) == 0) return device.scheduler.yield();
  std::memcpy(word, &bits, size);
  device.polls = 0;
}

void grite_stop(const char* what) {
  blame_thread(Fault::mismatch, what, CALL_SITE);
}

void grite_needs_gpu(const char* what) {
  need_gpu(what);
}

#define ACCESS_HOOKS(prefix, size)                     \
  [[gnu::flatten]] void prefix##read##size(void* at) { \
    touch<false>(at, size, Manner::plain, CALL_SITE);  \
  }                                                    \
  void prefix##write##size(void* at) {                 \
    touch<true>(at, size, Manner::plain, CALL_SITE);   \
  }                                                    \
  void prefix##volatile_read##size(void* at) {         \
    touch_volatile<false>(at, size, CALL_SITE);        \
  }                                                    \
  void prefix##volatile_write##size(void* at) {        \
    touch_volatile<true>(at, size, CALL_SITE);         \
  }
#define HOOKS_OF_SIZE(size) ACCESS_HOOKS(__tsan_, size) ACCESS_HOOKS(__tsan_unaligned_, size)
HOOKS_OF_SIZE(1)
HOOKS_OF_SIZE(2)
HOOKS_OF_SIZE(4)
HOOKS_OF_SIZE(8)
HOOKS_OF_SIZE(16)

void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_vptr_read(void**) {}
void __tsan_vptr_update(void**, void*) {}

void __tsan_read_range(void* at, std::size_t size) {
  touch_range<false>(at, size, CALL_SITE);
}

void __tsan_write_range(void* at, std::size_t size) {
  touch_range<true>(at, size, CALL_SITE);
}

void* __wrap_memmove(void* to, const void* from, std::size_t size) {
  touch_range<false>(from, size, CALL_SITE);
  touch_range<true>(to, size, CALL_SITE);
  return std::memmove(to, from, size);
}

void* __wrap_memset(void* to, int byte, std::size_t size) {
  touch_range<true>(to, size, CALL_SITE);
  return std::memset(to, byte, size);
}

[[gnu::alias("__wrap_memmove")]] void* __wrap_memcpy(void*, const void*, std::size_t);
[[gnu::alias("__wrap_memmove")]] void* __tsan_memcpy(void*, const void*, std::size_t);
[[gnu::alias("__wrap_memmove")]] void* __tsan_memmove(void*, const void*, std::size_t);
[[gnu::alias("__wrap_memset")]] void* __tsan_memset(void*, int, std::size_t);

/// A local is in registers on a GPU, where it has no alignment.
void __ubsan_handle_type_mismatch_v1(const TypeCheck* check, std::uintptr_t address) {
  if (device.running && !device.scheduler.on_stack(address))
    report_misaligned(address, std::size_t{1} << check->log_alignment, CALL_SITE);
}

void __ubsan_handle_alignment_assumption(const void*, std::uintptr_t address, std::size_t alignment) {
  if (device.running && !device.scheduler.on_stack(address)) report_misaligned(address, alignment, CALL_SITE);
}

void __wrap___stack_chk_fail() {
  resume_point = nullptr;
  blame_thread(Fault::out_of_bounds, "has written past the end of a local array", 0);
}

void __wrap_exit(int status) {
  blame_thread(Fault::mismatch, fmt::format("called exit({})", status), CALL_SITE);
}

void __wrap_abort() {
  blame_thread(Fault::mismatch, "called abort()", CALL_SITE);
}

void* __wrap_malloc(std::size_t) {
  need_gpu("the device's heap");
}

[[gnu::alias("__wrap_malloc")]] void* __wrap__Znwm(std::size_t);
[[gnu::alias("__wrap_malloc")]] void* __wrap__Znam(std::size_t);
}
// NOLINTEND(readability-identifier-naming)
