#pragma once

#include "harness/experiment/arm.h"

namespace grite::harness::experiment {

/// How a write is known in an agent's record and in the log alike.
std::string write_key(std::string_view kind, std::string_view actor, std::string_view subject);

/// One agent's use of one log, by the public commands. It notes each write that is acknowledged.
class Desk {
 public:
  /// With `shares` false, it leaves the remote alone until `deliver`.
  Desk(const Seat& seat, Workplace clone, bool shares = true);

  void join() const;

  /// What `claim task` gave, if anything.
  std::optional<TaskNumber> claim_task();
  /// Of a path that is named for the task.
  bool lease(TaskNumber task);
  void release(TaskNumber task);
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

/// A tactic over a log of tasks, and perhaps a lock service.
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
  Desk& tasks() { return tasks_; }
  /// Whether the agent may go ahead. With no lock service within reach, it may.
  bool lease(TaskNumber task);
  void release(TaskNumber task);

 private:
  Seat& seat_;
  Desk tasks_;
  std::optional<Desk> leases_;
};

}  // namespace grite::harness::experiment
