#include "harness/sim/fleet.h"

#include "harness/sim/process.h"

namespace grite::harness::sim {

Site& Fleet::add_clone(std::size_t actors) {
  Site& site = sites.emplace_back(Site{.number = sites.size(), .disk = MemoryDisk(table)});
  for (std::size_t i = 0; i < actors; ++i)
    site.actors.push_back(fmt::format("{}{}", static_cast<char>('a' + i), site.number));
  return site;
}

Site& Fleet::copy(const Site& original) {
  Site& twin = sites.emplace_back(
      Site{.number = sites.size(), .disk = original.disk, .actors = original.actors, .skew = original.skew});
  witness.sees_copy(original.number, twin.number);
  journal.count(Count::copies);
  journal.say("clone {} is copied to clone {}", original.number, twin.number);
  return twin;
}

void Fleet::jump_clock(Site& site) {
  const Duration skew = chance().between(-weather.skew, weather.skew);
  jumped += std::max(skew - site.skew, Duration{});
  site.skew = skew;
  for (const auto& known : site.processes) {
    if (const auto process = known.lock()) process->life().set_skew(skew);
  }
  journal.say("clone {} has its clock {} ms off", site.number, skew.count());
}

void Fleet::cut_power(Site& site) {
  journal.count(Count::power_cuts);
  journal.say("clone {} loses power", site.number);
  for (const auto& known : std::exchange(site.processes, {})) {
    if (const auto process = known.lock()) process->life().crash();
  }
  site.disk.cut_power(chance());
  if (site.older_head) site.disk.lose_head(*site.older_head);
  site.view = MemoryView();
  witness.sees_head(site.number, site.disk.head());
}

void Fleet::remember_refs() {
  if (weather.wipe > 0) backups.push_back(remote.refs());
}

void Fleet::damage_remote() {
  Tips refs;
  const bool rewound = !backups.empty() && chance().happens(0.5);
  if (rewound) {
    refs = backups[chance().below(backups.size())];
    const bool only_some = chance().happens(0.5);
    for (const auto& [ref, commit] : remote.refs()) {
      if (only_some && chance().happens(0.5)) refs[ref] = commit;
    }
  }
  if (refs == remote.refs()) return;
  journal.count(rewound ? Count::rewinds : Count::wipes);
  journal.say("the remote is {}", rewound ? "rewound" : "wiped");
  witness.sees_wipe(refs);
  remote.rewind(std::move(refs));
}

}  // namespace grite::harness::sim
