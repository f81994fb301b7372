#include "harness/planted/script.h"

#include <fmt/format.h>

#include "harness/planted/ways.h"

namespace grite::harness::planted {
namespace {

/// In the order of kModes.
constexpr std::array<Ways (*)(), kModes.size()> kWaysOfMode = {
    race_ways,      starvation_ways, conflict_ways, rediscovery_ways, duplicate_ways, double_claim_ways,
    abandoned_ways, zombie_ways,     churn_ways,    convoy_ways,      deadlock_ways,  premature_ways};

/// A gated step costs as much as ten others.
constexpr std::array kVenueTurns = {Venue::gated, Venue::local,   Venue::offline, Venue::local,
                                    Venue::local, Venue::offline, Venue::local};

class Playwright {
 public:
  // More episodes start over more acts, so that an act's real length stays far below the margins of time.
  Playwright(std::size_t per_mode, std::uint64_t seed)
      : random_(seed), titles_(random_.next()), first_acts_(1 + per_mode / 8) {}

  void add(Kind kind, std::string_view mode, const std::vector<Way>& ways, std::size_t count) {
    const std::size_t first_way = random_.next() % ways.size();
    const std::size_t first_venue = random_.next() % kVenueTurns.size();
    for (std::size_t i = 0; i < count; ++i) {
      const Way& way = ways[(first_way + i) % ways.size()];
      const std::size_t turn = first_venue + i % ways.size() + i / ways.size();
      Episode episode = {.name = fmt::format("e{}", episodes_.size() + 1),
                         .kind = kind,
                         .mode = std::string(mode),
                         .way = std::string(way.name)};
      Story story(episode, way.venue.value_or(kVenueTurns.at(turn % kVenueTurns.size())),
                  random_.next() % first_acts_, random_, titles_);
      way.write(story);
      episodes_.push_back(std::move(episode));
    }
  }

  std::vector<Episode> take() { return std::move(episodes_); }

 private:
  kernels::Random random_;
  Titles titles_;
  std::size_t first_acts_;
  std::vector<Episode> episodes_;
};

}  // namespace

std::vector<Episode> write_script(std::size_t per_mode, std::uint64_t seed) {
  Playwright playwright(per_mode, seed);
  for (std::size_t i = 0; i < kModes.size(); ++i) {
    const Ways ways = kWaysOfMode.at(i)();
    playwright.add(Kind::planted, kModes.at(i), ways.planted, per_mode);
    playwright.add(Kind::near_miss, kModes.at(i), ways.near_misses, (per_mode + 1) / 2);
  }
  playwright.add(Kind::orderly, {}, orderly_ways(), 2 * per_mode);
  return playwright.take();
}

}  // namespace grite::harness::planted
