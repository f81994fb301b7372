#pragma once

#include "grite/base/world.h"
#include "harness/sim_world/scheduler.h"

namespace grite::harness {

/// One simulated process: its clock, its randomness and its life. It has one Engine, and serves one request
/// at a time, since the engine's own waits would block the thread and not the fiber.
class SimProcess final : public World {
 public:
  /// Draws its seed from the scheduler. Its clock is `skew` ahead of the true one.
  explicit SimProcess(Scheduler& scheduler, Duration skew = {});

  Timestamp now() override { return scheduler_.now() + skew_; }
  void sleep(Duration duration) override;
  void random(std::span<std::uint8_t> bytes) override;

  void set_skew(Duration skew) { skew_ = skew; }
  Scheduler& scheduler() { return scheduler_; }

  /// `kill -9`, from anywhere. From now on each wait, and each call of the process's store and transport,
  /// throws `Crashed` and has no effect. If it is waiting, it unwinds before the clock moves, and that frees
  /// its locks. A push that it had sent still arrives.
  ///
  /// The engine may swallow `Crashed` if it already had an answer. Nobody heard that answer: call
  /// `check_alive` before believing one.
  void crash();
  bool dead() const { return dead_; }
  void check_alive() const {
    if (dead_) throw Crashed{};
  }

  /// As Scheduler::suspend, but a crash ends the wait.
  void suspend();

 private:
  Scheduler& scheduler_;
  Chance chance_;
  Duration skew_;
  Scheduler::FiberId waiting_ = 0;
  bool dead_ = false;
};

}  // namespace grite::harness
