#include "harness/sim_world/memory_remote.h"

namespace grite::harness {

bool MemoryRemote::update(const RefUpdate& update) {
  const auto found = refs_.find(update.ref);
  const auto tip = found != refs_.end() ? std::optional(found->second) : std::nullopt;
  if (tip == update.commit) return true;
  if (tip != update.expected) {
    ++counters_.refused;
    return false;
  }
  refs_[update.ref] = update.commit;
  ++counters_.moved;
  if (after_move_) after_move_(update);
  return true;
}

}  // namespace grite::harness
