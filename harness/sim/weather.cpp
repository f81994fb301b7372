#include "harness/sim/weather.h"

namespace grite::harness::sim {

using namespace std::chrono_literals;

Weather Weather::draw(Chance& chance) {
  const auto rate = [&](double share_of_seeds, double most) {
    return chance.happens(share_of_seeds) ? most * (0.1 + 0.9 * chance.fraction()) : 0;
  };
  constexpr auto kSkews = std::to_array<Duration>({0s, 0s, 0s, 2s, 1min, 5h});
  return {.lost_request = rate(0.4, 0.3),
          .lost_reply = rate(0.5, 0.5),
          .late_push = rate(0.5, 0.4),
          .partial_push = rate(0.5, 0.8),
          .failed_fetch = rate(0.5, 0.4),
          .crash = rate(0.5, 0.4),
          .clock_jump = rate(0.3, 0.2),
          .copy = rate(0.25, 0.2),
          .wipe = rate(0.2, 0.2),
          .power_cut = rate(0.6, 1),
          .skew = kSkews.at(chance.below(kSkews.size()))};
}

Fate Weather::fate(std::span<const RefUpdate> updates, std::string_view who, Chance& chance,
                   Journal& journal) const {
  Fate fate = {.arrives = chance.between(1ms, 200ms)};
  fate.returns = fate.arrives + chance.between(1ms, 200ms);
  std::string_view fault;
  const auto strikes = [&](double rate, Count count, std::string_view story) {
    if (!chance.happens(rate)) return false;
    journal.count(count);
    fault = story;
    return true;
  };
  if (updates.empty()) {
    fate.request_lost = strikes(failed_fetch, Count::failed_fetches, " (it will fail)");
  } else if (strikes(lost_request, Count::lost_requests, " (the request will be lost)")) {
    fate.request_lost = true;
  } else if (strikes(lost_reply, Count::lost_replies, " (the reply will be lost)")) {
    fate.reply_lost = true;
  } else if (strikes(late_push, Count::late_pushes, " (it will arrive late)")) {
    fate.arrives = fate.returns + chance.between(1ms, chance.happens(0.5) ? 1s : 10s);
  } else if (updates.size() > 1 &&
             strikes(partial_push, Count::partial_pushes, " (one ref will be skipped)")) {
    fate.skipped = {updates[chance.below(updates.size())].ref};
  }
  fate.timed_out = !fault.empty() && fate.skipped.empty() && chance.happens(0.4);
  journal.count(updates.empty() ? Count::fetches : Count::pushes);
  if (!journal.tracing()) return fate;
  std::string call = updates.empty() ? "fetches" : "pushes";
  for (const RefUpdate& update : updates) call += fmt::format(" {}={}", update.ref, update.commit.brief());
  journal.say("  {} {}{}", who, call, fault);
  return fate;
}

}  // namespace grite::harness::sim
