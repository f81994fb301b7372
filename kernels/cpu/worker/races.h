#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/cpu/worker/ordering.h"

namespace grite::kernels::cpu {

/// Finds two accesses to the same bytes that nothing orders, one of them a write, and ends the process.
/// It is told of an access just before it is made.
class Races {
 public:
  explicit Races(const Ordering& ordering) : ordering_(ordering) {}

  void read(Region& region, std::uintptr_t address, std::size_t size, Access access);
  void write(Region& region, std::uintptr_t address, std::size_t size, Access access);

  /// A store races only if it changes the value, which shows afterwards. Call this before another thread
  /// runs.
  void settle() {
    if (!suspects_.empty()) judge_suspects();
  }

  /// Forgets the stores of a run that was abandoned.
  void abandon() { suspects_.clear(); }

 private:
  struct Conflict {
    const Region* region;
    std::uintptr_t address;
    Access access;
    bool writes;
    Access earlier;
    bool earlier_wrote;
  };
  struct Suspect {
    Conflict conflict;
    std::size_t size;
    std::array<std::byte, 4> old_bytes;
  };

  bool unordered(const Access& earlier, const Access& access, Time horizon) const;
  void note_read(History& history, const Access& access, Time horizon) const;
  void suspect(const Conflict& conflict, std::size_t size);
  void judge_suspects();
  [[noreturn]] void report(const Conflict& conflict) const;

  const Ordering& ordering_;
  std::vector<Suspect> suspects_;
};

}  // namespace grite::kernels::cpu
