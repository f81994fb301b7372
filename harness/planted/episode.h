#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/error.h"
#include "grite/base/time.h"

// An episode is data: what its actors do, and what is therefore true. Nothing in this folder links the miner.

namespace grite::harness::planted {

inline constexpr std::string_view kRace = "race_to_close";
inline constexpr std::string_view kStarvation = "lock_starvation";
inline constexpr std::string_view kConflict = "conflicting_edit";
inline constexpr std::string_view kRediscovery = "redundant_rediscovery";
inline constexpr std::string_view kDuplicate = "duplicate_task";
inline constexpr std::string_view kDoubleClaim = "double_claim";
inline constexpr std::string_view kAbandoned = "abandoned_claim";
inline constexpr std::string_view kZombie = "zombie_write";
inline constexpr std::string_view kChurn = "claim_churn";
inline constexpr std::string_view kConvoy = "convoy";
inline constexpr std::string_view kDeadlock = "deadlock";
inline constexpr std::string_view kPremature = "premature_close";

/// The study's four come first.
inline constexpr std::array kModes = {kRace,      kStarvation,  kConflict,  kRediscovery,
                                      kDuplicate, kDoubleClaim, kAbandoned, kZombie,
                                      kChurn,     kConvoy,      kDeadlock,  kPremature};
inline constexpr std::size_t kStudyModes = 4;

/// Episodes share acts. In each, first the steps that use the remote are played, then the offline ones; then
/// the joined clones sync, lowest first, and the clocks jump to the next act.
inline constexpr Duration kActLength = std::chrono::minutes(33);
/// Clones below this number are joined. This one has no remote until the last act is over.
inline constexpr std::size_t kLoneClone = 3;
/// One process times a wait, so no clock offset can lengthen it. The miner's threshold is lowered to this.
inline constexpr Duration kLongWait = std::chrono::seconds(2);
/// A check that passes if its argument is `good`.
inline constexpr std::string_view kCheck = "unit";

/// One commit of a history of lock files. `parents` are earlier indexes.
struct LockCommit {
  std::string author;
  std::vector<std::size_t> parents;
  std::vector<std::string> adds;
  std::vector<std::string> removes;
};

struct Step {
  std::size_t act = 0;
  bool offline = false;
  std::string actor;
  std::size_t clone = 0;
  /// How far the actor's clock is from the others'.
  Duration ahead{};
  /// grite's arguments. `@N` stands for the id of the episode's Nth task, from 0.
  std::vector<std::string> words;
  /// Any other exit ends the run, since the truth would not be what the script says.
  Exit exit = Exit::ok;
  /// It runs beside other steps, and has ended before the episode's next step that does not.
  bool waits = false;
  /// If there is one, the step imports it.
  std::vector<LockCommit> history;
};

/// A finding that the miner owes.
struct Fault {
  std::string mode;
  /// The finding must be about one of these: `@N` until the episode is played, or a subject of the log.
  std::vector<std::string> subjects;
  /// The names of those that the mode's definition speaks of. The finding must name them all,
  /// and a single one first.
  std::vector<std::string> actors;
  /// The other side, such as the holder that an actor starves behind. The finding may name these, and no
  /// others.
  std::vector<std::string> counterparts;
};

enum class Kind : std::uint8_t { planted, near_miss, orderly };

struct Episode {
  /// `e17`. Its actors are `e17-a`, `e17-b` and so on, and take part in no other.
  std::string name;
  Kind kind = Kind::orderly;
  /// What it plants, or just misses. Empty if it is orderly.
  std::string mode;
  std::string way;
  std::string venue;
  std::vector<Step> steps;
  /// All that holds by the modes' definitions, whichever mode the episode is about.
  std::vector<Fault> faults;
};

}  // namespace grite::harness::planted
