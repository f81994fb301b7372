#include "grite/state/path_holds.h"

#include <algorithm>
#include <set>

namespace grite {

std::vector<Glob> globs_of(const Entry& entry, const Claim& claim) {
  if (entry.subject.starts_with(kPathPrefix)) return {{entry.subject.substr(kPathPrefix.size()), claim.file}};
  const std::set<std::string_view> files(entry.task.files.begin(), entry.task.files.end());
  std::vector<Glob> globs;
  for (const std::string& path : entry.task.paths) globs.push_back({path, files.contains(path)});
  return globs;
}

const PathHolds::Hold* PathHolds::overlapping(const std::vector<Glob>& globs, const Subject& own,
                                              const std::optional<ActorId>& exempt) {
  if (globs.empty()) return nullptr;
  if (!holds_) {
    holds_.emplace();
    state_.each_claimed([&](const Entry& entry) {
      const Turn* turn = entry.standing.heeded(gated_only_);
      if (turn == nullptr || !turn->live(now_)) return true;
      std::vector<Glob> held = globs_of(entry, std::get<Claim>(turn->terms));
      if (!held.empty()) holds_->push_back({entry.subject, *turn, std::move(held)});
      return true;
    });
  }
  for (const Hold& hold : *holds_) {
    if (hold.subject == own || hold.claim.actor.id == exempt) continue;
    for (const Glob& glob : globs) {
      if (std::ranges::any_of(hold.globs, [&](const Glob& held) { return overlap(glob, held); }))
        return &hold;
    }
  }
  return nullptr;
}

}  // namespace grite
