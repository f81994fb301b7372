#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace grite::harness::sim {

/// In the order of kCountNames.
enum class Count : std::uint8_t {
  steps,
  commands,
  batches,
  retries,
  fetches,
  pushes,
  events,
  views_checked,

  lost_requests,
  lost_replies,
  late_pushes,
  partial_pushes,
  failed_fetches,
  kills,
  power_cuts,
  skewed_clones,
  clock_jumps,
  copies,
  wipes,
  rewinds,

  gated_claims,
  provisional_claims,
  local_claims,
  takeovers,
  renewals,
  submits,
  closes,
  reopens,
  releases,
  forced_releases,
  untold_releases,
  confirmations,
  withdrawals,
  refusals,
  fenced,
  path_refusals,
  blocked,
  nothing_ready,
  remote_errors,
  late_landings,
  refs_restored,

  seeds_with_wipe,
  forks,
  seeds_with_two_winners,
  two_winners,
  holders_probed,
  untold_events_lost,
  untold_claims_kept
};

struct CountName {
  std::string_view group;
  std::string_view name;
};

inline constexpr auto kCountNames = std::to_array<CountName>({
    {"work", "steps"},
    {"work", "commands"},
    {"work", "batches"},
    {"work", "retries"},
    {"work", "fetches"},
    {"work", "pushes"},
    {"work", "events"},
    {"work", "views_checked"},
    {"faults", "lost_requests"},
    {"faults", "lost_replies"},
    {"faults", "late_pushes"},
    {"faults", "partial_pushes"},
    {"faults", "failed_fetches"},
    {"faults", "kills"},
    {"faults", "power_cuts"},
    {"faults", "skewed_clones"},
    {"faults", "clock_jumps"},
    {"faults", "copies"},
    {"faults", "wipes"},
    {"faults", "rewinds"},
    {"outcomes", "gated_claims"},
    {"outcomes", "provisional_claims"},
    {"outcomes", "local_claims"},
    {"outcomes", "takeovers"},
    {"outcomes", "renewals"},
    {"outcomes", "submits"},
    {"outcomes", "closes"},
    {"outcomes", "reopens"},
    {"outcomes", "releases"},
    {"outcomes", "forced_releases"},
    {"outcomes", "untold_releases"},
    {"outcomes", "confirmations"},
    {"outcomes", "withdrawals"},
    {"outcomes", "refusals"},
    {"outcomes", "fenced"},
    {"outcomes", "path_refusals"},
    {"outcomes", "blocked"},
    {"outcomes", "nothing_ready"},
    {"outcomes", "remote_errors"},
    {"outcomes", "late_landings"},
    {"outcomes", "refs_restored"},
    {"wipes", "seeds_with_wipe"},
    {"wipes", "forks"},
    {"wipes", "seeds_with_two_winners"},
    {"wipes", "two_winners"},
    {"wipes", "holders_probed"},
    {"wipes", "untold_events_lost"},
    {"wipes", "untold_claims_kept"},
});
static_assert(kCountNames.size() == static_cast<std::size_t>(Count::untold_claims_kept) + 1);

/// How often each thing happened, so that an idle simulator shows.
struct Tally {
  std::array<std::int64_t, kCountNames.size()> counts{};

  std::int64_t& operator[](Count count) { return counts.at(static_cast<std::size_t>(count)); }
  Tally& operator+=(const Tally& other) {
    for (std::size_t i = 0; i < counts.size(); ++i) counts.at(i) += other.counts.at(i);
    return *this;
  }
};

}  // namespace grite::harness::sim
