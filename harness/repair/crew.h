#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "grite/os/child.h"
#include "harness/cli/workplace.h"
#include "harness/repair/order.h"
#include "harness/repair/progress.h"

namespace grite::harness {

/// The agent processes of a run. None outlives this object, or this process. Failures throw Error.
class Crew {
 public:
  /// Makes the worktree or clone of the agent with this name.
  using Seating = std::function<Workplace(const std::string& name)>;

  /// Agents are named `prefix` and a number. What they print goes to files in `logs`.
  Crew(Plan plan, std::string prefix, Seating seating, std::filesystem::path logs, Progress& progress);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { stop(); }

  /// Starts `count` agents, of which `spares` in all may be replaced. Throws Interrupted on a signal.
  void start(std::size_t count, std::size_t spares);
  /// Waits until an agent ends, a signal comes or the time is up. One that died has its claims freed, and
  /// another takes its place, in a new worktree. False when none is left.
  bool tend(Duration at_most);
  /// Asks the agents to stop, kills those that do not, and frees their claims.
  void stop();

  std::size_t running() const { return members_.size(); }
  std::size_t started() const { return started_; }
  /// How each agent that died did so.
  const std::vector<std::string>& deaths() const { return deaths_; }

 private:
  struct Member {
    std::string name;
    Workplace place;
    std::unique_ptr<Child> process;
  };

  Member seat();
  void launch(Member member);
  void wait_for_any(Duration at_most) const;
  static int bury(Member& member);

  Plan plan_;
  std::string prefix_;
  Seating seating_;
  std::filesystem::path logs_;
  Progress& progress_;
  std::vector<Member> members_;
  std::vector<std::string> deaths_;
  std::size_t started_ = 0;
  std::size_t spares_ = 0;
};

}  // namespace grite::harness
