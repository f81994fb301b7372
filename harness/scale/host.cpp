#include "harness/scale/host.h"

#include <algorithm>

namespace grite::harness {

Duration TimedHost::about(Duration usual) {
  return scheduler_.chance().between(usual - usual / 10, usual + usual / 10);
}

Fate TimedHost::fetch() {
  const Duration length = about(terms_.fetch_time);
  return {.arrives = length / 2, .returns = length};
}

Fate TimedHost::push() {
  constexpr Duration kTimeout = std::chrono::seconds{30};
  const Timestamp now = scheduler_.now();
  const Duration length = about(terms_.push_time);
  const bool all_used = terms_.slots > 0 && free_at_.size() == terms_.slots;
  const Duration queued = all_used ? std::max(*free_at_.begin() - now, Duration{}) : Duration{};
  if (queued >= kTimeout) return {.returns = kTimeout, .request_lost = true, .timed_out = true};
  if (all_used) free_at_.erase(free_at_.begin());
  if (terms_.slots > 0) free_at_.insert(now + queued + length);
  return {.arrives = queued + length * 3 / 4, .returns = queued + length};
}

}  // namespace grite::harness
