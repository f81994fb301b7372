#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "grite/engine/caller.h"
#include "harness/sim_world/chance.h"

namespace grite::harness::sim {

/// One command of a scripted agent.
struct Order {
  std::string actor;
  /// Absent: a sync.
  std::optional<Request> request;
  bool offline = false;
  bool sync_always = false;
  /// For the trace.
  std::string words;
};

/// Draws commands. Each seed has its own mix, and few tasks, so that agents meet.
class Workload {
 public:
  explicit Workload(Chance& chance);

  Order next(const std::string& actor);
  /// An online claim, renew, submit or close.
  Order next_gated(const std::string& actor);
  Order create(const std::string& actor);
  /// Remembers the tasks that exist and the claims that were won. A claim is never forgotten for having been
  /// lost, so agents act on stale ones.
  void learn(const Outcome& outcome);

 private:
  enum class Verb : std::uint8_t {
    claim,
    claim_any,
    claim_paths,
    renew,
    submit,
    close,
    release,
    force_release,
    reopen,
    create,
    edit,
    sync
  };
  static constexpr std::size_t kVerbs = static_cast<std::size_t>(Verb::sync) + 1;

  Verb draw_verb(Verb last);
  Order order_for(Verb verb, const std::string& actor);
  Order claim(Verb verb, const std::string& actor);
  Order edit(const std::string& actor);
  Held held_by(const std::string& actor, bool tasks_only);
  TaskId any_task() { return tasks_[chance_.below(tasks_.size())]; }
  Duration any_lease();

  Chance& chance_;
  std::array<std::uint64_t, kVerbs> weights_{};
  double offline_;
  double sync_always_;
  double short_leases_;
  bool paths_;
  bool blockers_;
  std::vector<TaskId> tasks_;
  std::map<std::string, std::vector<Held>> claims_;
};

}  // namespace grite::harness::sim
