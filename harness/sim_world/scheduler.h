#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "grite/base/time.h"
#include "harness/sim_world/chance.h"

namespace grite::harness {

/// Unwinds a fiber whose process has died, or whose scheduler was stopped. It is no std::exception, so that
/// nothing in the engine takes it for a failure to report.
struct Crashed {};

/// Runs fibers one at a time, by a virtual clock. Of those that are due at once, the seed picks the next.
///
/// All that belongs to one scheduler is used by one thread. Schedulers share nothing, so several threads may
/// each run their own. A fiber may wait inside a `catch` block, but not while it holds a std::mutex that
/// another fiber may want.
class Scheduler {
 public:
  /// No fiber has the id 0.
  using FiberId = std::uint64_t;
  static constexpr Timestamp kStart = from_unix_ms(1'800'000'000'000);

  explicit Scheduler(std::uint64_t seed);
  ~Scheduler();

  /// The true time.
  Timestamp now() const;
  Chance& chance();

  /// Starts `body` as a fiber after `delay`. `Crashed` ends it quietly.
  FiberId spawn(std::function<void()> body, Duration delay = {});
  /// Calls `action` after `delay`, in no fiber. It must not wait.
  void after(Duration delay, std::function<void()> action);

  /// Runs the next action, or the next fiber until it waits or ends. False if nothing is due, now or later.
  /// What either throws is thrown from here, after a `stop`.
  bool step();
  /// Steps until nothing is left. Throws std::logic_error if fibers are left that nothing will wake.
  void run();
  /// Drops all that is due, and unwinds each waiting fiber by `Crashed`. After giving up a run part way, call
  /// it before destroying what the fibers use.
  void stop();

  /// The fiber that is running, or 0.
  FiberId current() const;
  /// Lets others run for `duration`, or until a `wake`. Outside a fiber it steps for that long, so a
  /// simulation can be set up and examined by plain calls.
  void sleep(Duration duration);
  /// Waits for a `wake`. Outside a fiber it takes one step, and throws std::logic_error if there is none.
  void suspend();
  /// Makes a fiber that sleeps or is suspended due now. Does nothing to any other.
  void wake(FiberId fiber);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace grite::harness
