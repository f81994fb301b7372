#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kernels/cpu/worker/report.h"

namespace grite::kernels::cpu {

/// Advances at each synchronisation. It never runs back, so old records need no clearing.
using Time = std::uint32_t;

enum class Manner : std::uint8_t {
  plain,
  /// A plain store of the value that another thread had stored.
  agreed,
  as_volatile,
  atomic,
  /// An atomic whose word sound code also reads plainly: compare-and-swap, minimum and maximum.
  atomic_with_peek,
};

struct Access {
  Time time = 0;
  /// Its rank in its block.
  std::uint32_t thread : 10 = 0;
  Manner manner : 3 = Manner::plain;
  Site site : 19 = 0;
};

/// What a later access to some bytes could race with.
struct History {
  Access write;
  /// The oldest read that is not known to precede the others, and the newest. Atomics are here too.
  Access first_read;
  Access last_read;
};

/// Memory that a kernel may use.
struct Region {
  enum class Kind : std::uint8_t { global, shared, constant };

  std::uintptr_t begin = 0;
  std::size_t size = 0;
  Kind kind = Kind::global;
  /// Each History is for 2 to this power bytes. It shrinks with the first narrower access.
  unsigned grain = 2;
  std::vector<History> histories;
  std::string name;
  /// 0 if it is unknown.
  std::size_t element_size = 0;

  std::byte* bytes() const { return reinterpret_cast<std::byte*>(begin); }  // NOLINT(*-int-to-ptr)
  /// `out[33]`, or `byte 128 of __shared__ tile`. The address may lie outside.
  std::string describe(std::uintptr_t address) const;
};

}  // namespace grite::kernels::cpu
