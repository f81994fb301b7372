#include "kernels/cpu/worker/races.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>

namespace grite::kernels::cpu {
namespace {

bool is_plain(const Access& access) {
  return access.manner <= Manner::agreed;
}

bool is_atomic(const Access& access) {
  return access.manner >= Manner::atomic;
}

/// Makes the histories fine enough for an access with these low bits, and many enough for the region.
[[gnu::noinline]] void refit(Region& region, std::size_t low_bits) {
  const unsigned grain = std::min<unsigned>(region.grain, std::countr_zero(low_bits));
  const unsigned split = region.grain - grain;
  const std::size_t known = region.histories.size() << split;
  region.histories.resize(std::max(known, (region.size >> grain) + 1));
  for (std::size_t i = split > 0 ? known : 0; i-- > 0;) region.histories[i] = region.histories[i >> split];
  region.grain = grain;
}

inline std::span<History> histories_of(Region& region, std::uintptr_t address, std::size_t size) {
  const std::size_t offset = address - region.begin;
  if (((offset | size) & ((1U << region.grain) - 1)) != 0 ||
      (offset + size) >> region.grain > region.histories.size())
    refit(region, offset | size);
  return {region.histories.data() + (offset >> region.grain), size >> region.grain};
}

std::string_view verb_of(const Access& access, bool writes) {
  return is_atomic(access) ? "atomically updates" : writes ? "writes" : "reads";
}

}  // namespace

inline bool Races::unordered(const Access& earlier, const Access& access, Time horizon) const {
  if (earlier.time < horizon || (!is_plain(earlier) && !is_plain(access))) return false;
  if (ordering_.precedes(earlier, access.thread)) return false;
  // A warp runs in step through volatile accesses.
  return !((earlier.manner == Manner::as_volatile || access.manner == Manner::as_volatile) &&
           ordering_.in_this_block(earlier) && earlier.thread / kWarpSize == access.thread / kWarpSize);
}

inline void Races::note_read(History& history, const Access& access, Time horizon) const {
  const bool superseded =
      history.first_read.time < horizon ||
      (ordering_.in_this_block(history.first_read) && ordering_.precedes(history.first_read, access.thread));
  (superseded ? history.first_read : history.last_read) = access;
}

void Races::read(Region& region, std::uintptr_t address, std::size_t size, Access access) {
  const Time horizon = ordering_.horizon(region.kind);
  for (History& history : histories_of(region, address, size)) {
    const Access& write = history.write;
    if (write.time >= horizon && write.manner != Manner::agreed && write.manner != Manner::atomic_with_peek) {
      if (unordered(write, access, horizon)) report({&region, address, access, false, write, true});
      if (history.first_read.manner == Manner::atomic && unordered(history.first_read, access, horizon))
        report({&region, address, access, false, history.first_read, true});
    }
    note_read(history, access, horizon);
    address += 1U << region.grain;
  }
}

void Races::write(Region& region, std::uintptr_t address, std::size_t size, Access access) {
  const Time horizon = ordering_.horizon(region.kind);
  for (History& history : histories_of(region, address, size)) {
    const std::size_t width = 1U << region.grain;
    Access record = access;
    if (unordered(history.write, access, horizon)) {
      suspect({&region, address, access, true, history.write, true}, width);
      if (is_plain(access) && is_plain(history.write)) record.manner = Manner::agreed;
    } else if (access.manner != Manner::atomic_with_peek) {
      for (const Access* read : {&history.first_read, &history.last_read}) {
        if (unordered(*read, access, horizon)) suspect({&region, address, access, true, *read, false}, width);
      }
    }
    history.write = record;
    if (is_atomic(access)) note_read(history, access, horizon);
    address += width;
  }
}

void Races::suspect(const Conflict& conflict, std::size_t size) {
  // Judging early can only miss a store that has not been made yet.
  constexpr std::size_t kMostSuspects = 1 << 16;
  if (suspects_.size() == kMostSuspects) judge_suspects();
  Suspect& added = suspects_.emplace_back(Suspect{conflict, size});
  std::memcpy(added.old_bytes.data(), conflict.region->bytes() + (conflict.address - conflict.region->begin),
              size);
}

void Races::judge_suspects() {
  for (const auto& [conflict, size, old_bytes] : suspects_) {
    const std::byte* bytes = conflict.region->bytes() + (conflict.address - conflict.region->begin);
    if (std::memcmp(old_bytes.data(), bytes, size) != 0) report(conflict);
  }
  suspects_.clear();
}

void Races::report(const Conflict& conflict) const {
  const Access& earlier = conflict.earlier;
  const bool same_block = ordering_.in_this_block(earlier);
  const std::string block =
      same_block ? "" : " of block " + format_index(index_at(ordering_.block_of(earlier), gridDim), gridDim);
  blame_thread(
      Fault::race,
      fmt::format("{} {}", verb_of(conflict.access, conflict.writes),
                  conflict.region->describe(conflict.address)),
      conflict.access.site,
      fmt::format(", which thread {}{} {}{}, {}", format_index(index_at(earlier.thread, blockDim), blockDim),
                  block, verb_of(earlier, conflict.earlier_wrote), on_line(earlier.site),
                  same_block ? "with no barrier between them" : "and blocks run in any order"));
}

}  // namespace grite::kernels::cpu
