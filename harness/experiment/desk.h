#pragma once

#include "harness/experiment/arm.h"

namespace grite::harness::experiment {

/// In the log of leases, the stand-in for a task. It is claimed and released, and never closed.
std::string lease_name(TaskNumber task);

/// How a write is known in an agent's record and in the log alike.
std::string write_key(std::string_view kind, std::string_view actor, std::string_view subject);

/// One agent's use of one log, by the public commands. It notes each write that is acknowledged.
class Desk {
 public:
  /// Joins the log. With `shares` false, it leaves the remote alone from then until `deliver`.
  Desk(const Seat& seat, Workplace clone, bool shares = true);

  /// The task that `claim task` gave, or nothing. An empty `name` leaves the choice to grite.
  std::optional<Json> claim(const std::string& name = {});
  /// A lease that was taken over needs no release.
  void release(const std::string& name);
  void release_by_force(const std::string& holder);
  bool edit_and_close(const Work& work);

  /// As the clone last heard.
  std::vector<TaskNumber> ready_tasks() const;
  bool is_ready(TaskNumber task) const;

  /// Does nothing while it may not use the remote.
  void refresh() const;
  /// Syncs if there is anything to send.
  void deliver() const;
  /// Returns whether it pushed.
  bool sync() const;

  const Words& writes() const { return writes_; }

 private:
  /// Nothing if it was refused, or nothing is ready.
  std::optional<Json> attempt(Words arguments) const;
  void note(std::string_view kind, const Json& subject);

  const Seat& seat_;
  Workplace clone_;
  bool shares_;
  Words writes_;
};

/// The number of a task as grite prints it.
TaskNumber number_of(const Json& task);

/// A tactic over a log of tasks and perhaps one of leases.
class LogTactic : public Tactic {
 public:
  LogTactic(Seat& seat, bool shares_tasks);

  bool finish(const Work& work) override;
  void clear_after(const Work& work) override;
  void reconnect() override;
  void deliver() override;
  bool catch_up() override;
  Json record() const override;

 protected:
  Seat& seat() { return seat_; }
  Desk& tasks() { return desks_.front(); }
  /// Where claims are made: the same desk, unless the arm keeps leases apart.
  Desk& claims() { return desks_.back(); }

 private:
  Seat& seat_;
  std::vector<Desk> desks_;
};

}  // namespace grite::harness::experiment
