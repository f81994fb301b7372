#include "miner/detectors/modes.h"

#include "miner/detectors/detectors.h"

namespace grite::miner {
namespace {

constexpr ModeInfo kModes[] = {
    {Mode::race_to_close, "race_to_close", "Two actors closed, or tried to close, a task in one open period.",
     "Have each agent claim a task before it starts, and stay online for the claim.", find_race_to_close},
    {Mode::lock_starvation, "lock_starvation",
     "An actor was refused again and again, or waited long, while others had their turn.",
     "Queue with `--wait` instead of retrying, or let `grite claim task` choose. Split what many need.",
     find_lock_starvation},
    {Mode::conflicting_edit, "conflicting_edit",
     "Two actors set one field to different values, neither having seen the other's.",
     "Run `grite sync` before an edit, and leave a task's fields to its holder. Comments never conflict.",
     find_conflicting_edit},
    {Mode::redundant_rediscovery, "redundant_rediscovery",
     "An actor went for a task that another had already completed.",
     "Take work from `grite claim task`, not from a list made earlier.", find_redundant_rediscovery},
    {Mode::duplicate_task, "duplicate_task", "Two actors created tasks with nearly the same title.",
     "Have agents search the tasks before they create one, and close the copies.", find_duplicate_task},
    {Mode::double_claim, "double_claim",
     "Two actors held the same thing at once, by a provisional or an imported claim.",
     "Claim through the remote, which lets one win. Give agents that must work offline separate tasks.",
     find_double_claim},
    {Mode::abandoned_claim, "abandoned_claim",
     "A claim ran out, was swept away or outlived its agent, with no release or close.",
     "Use a short `--ttl` and renew it, so that a dead agent's work is soon free. Release with a note when "
     "giving up.",
     find_abandoned_claim},
    {Mode::zombie_write, "zombie_write", "A holder went on writing after it had lost its claim.",
     "Renew before the lease ends, or raise `--ttl`. An agent that gets exit 4 must stop.",
     find_zombie_write},
    {Mode::claim_churn, "claim_churn", "A task was claimed again and again without being finished.",
     "Read the notes of its holders; then split the task, say what blocks it, or defer it.",
     find_claim_churn},
    {Mode::convoy, "convoy", "One hold kept several actors waiting.",
     "Claim narrower paths for less time, and give those who wait other work.", find_convoy},
    {Mode::deadlock, "deadlock", "Actors each held what the next was refused, in a cycle.",
     "Claim all the paths of a job in one command, which takes all or none, or release before waiting.",
     find_deadlock},
    {Mode::premature_close, "premature_close",
     "A task was closed past its check, or another actor reopened it soon after.",
     "Give tasks a check, keep `--force` for people, and have agents submit for review.",
     find_premature_close},
};

}  // namespace

std::span<const ModeInfo> all_modes() {
  return kModes;
}

const ModeInfo& info_of(Mode mode) {
  return kModes[static_cast<std::size_t>(mode)];
}

std::string_view name_of(Mode mode) {
  return info_of(mode).name;
}

std::optional<Mode> mode_named(std::string_view name) {
  const auto* found = std::ranges::find(kModes, name, &ModeInfo::name);
  return found != std::end(kModes) ? std::optional(found->mode) : std::nullopt;
}

}  // namespace grite::miner
