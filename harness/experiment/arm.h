#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>

#include "harness/cli/workplace.h"
#include "harness/experiment/pool.h"

// An arm is a way to coordinate: what each agent does, and how the shared record is begun and read.

namespace grite::harness::experiment {

/// One agent's place in a trial.
struct Seat {
  std::string name;
  /// Its own clone, and the site's lock service if the arm has one.
  Workplace tasks;
  std::optional<Workplace> leases;
  std::size_t pool_size = 0;
  Dice dice;
  /// What has been completed from this seat, by this agent or one that died in it.
  std::set<TaskNumber> done;
  /// False while the remote is cut off. The agent knows, and works offline.
  bool online = true;
};

/// What one agent does. A refusal is an answer; any other failure throws Error.
class Tactic {
 public:
  virtual ~Tactic() = default;

  /// A task to work on, or nothing: the agent then loses the round.
  virtual std::optional<TaskNumber> take() = 0;
  /// Edits the task and closes it. Returns whether the close was acknowledged.
  virtual bool finish(const Work& work) = 0;
  /// The agent that had this seat died during `work`.
  virtual void clear_after(const Work& work) = 0;
  /// The remote is back.
  virtual void reconnect() = 0;

  // When all tasks are done, each agent in turn delivers, and then all catch up.
  virtual void deliver() = 0;
  /// Returns whether it pushed: an agent that hears only now that it lost a task logs that.
  virtual bool catch_up() = 0;

  /// What it was told that it had written, in a form that its arm's `audit` reads.
  virtual Json record() const = 0;
};

/// What the agents say of a trial.
struct Testimony {
  /// Those whose close was acknowledged, and the others, by round.
  std::vector<Work> completions;
  std::vector<Work> refused;
  /// The `record` of each, dead or alive.
  std::vector<Json> records;
};

/// One remote with the clone that began its record, and the agents' clones.
struct Site {
  Workplace remote;
  Workplace founder;
  std::vector<Workplace> clones;
  /// A repository with no remote and no tasks, in which all agents claim paths.
  std::optional<Workplace> leases;
};

/// What the shared record shows. docs/experiment.md defines the figures.
struct Audit {
  std::vector<Work> completions;
  double duplicate_rate = 0;
  std::int64_t overwrites = 0;
  std::int64_t lost_writes = 0;
  std::int64_t double_closes = 0;
  std::int64_t refused_closes = 0;
  bool converged = false;
  /// Only a file has these.
  std::optional<std::int64_t> merge_conflicts;
  /// Only a log has these: the miner's findings by mode, and the signed events.
  std::optional<std::map<std::string, std::int64_t>> findings;
  std::string log;
  /// Where it and the testimony disagree, in words.
  std::vector<std::string> mismatches;

  void compare(std::string_view figure, std::int64_t recorded, std::int64_t testified);
};

struct Arm {
  std::string_view name;
  /// Its site has a lock service.
  bool leases = false;
  /// The seat outlives the tactic.
  std::unique_ptr<Tactic> (*tactic)(Seat& seat) = nullptr;
  void (*publish)(const Site& site, const Pool& pool) = nullptr;
  Audit (*audit)(const Site& site, const Testimony& testimony) = nullptr;
};

std::span<const Arm> all_arms();
/// Throws Error (bad input) if there is none of this name.
const Arm& arm_named(std::string_view name);

Arm none_arm();
Arm locks_arm();
Arm locks_and_state_arm();
Arm grite_arm();
Arm files_arm();

}  // namespace grite::harness::experiment
