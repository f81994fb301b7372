#pragma once

#include <condition_variable>
#include <mutex>
#include <string>

#include "grite/client/programs.h"
#include "grite/daemon/background_sync.h"
#include "grite/daemon/home.h"

namespace grite {

/// Decides whom the daemon serves and when it ends. Any thread may call, and each call may block for long.
///
/// It ends the process with `_exit`: nothing needs saving, and closing SQLite would remove files by name,
/// which by then may be another clone's.
class Daemon {
 public:
  /// Opens the clone. Throws Error.
  Daemon(Home& home, World& world);

  /// Serves one connection to its end.
  void serve(Fd socket);

  // To be called about twice a second. Each returns at once while an earlier call of it is still at work.
  /// Exits if the clone is gone; else syncs if it is time to, and exits if idle.
  void tend();
  void repack_if_needed();

  /// Takes no more commands, gives those under way a moment to finish, and exits.
  [[noreturn]] void stop(std::string_view reason);

 private:
  using Clock = std::chrono::steady_clock;
  class Busy;

  void exit_if_displaced();
  void answer_other_build(FrameSocket& link, const Build& build);
  void run_command(FrameSocket& link, Hello hello);
  bool is_idle();
  void close_doors(std::string_view reason);
  [[noreturn]] void exit_when_done(Duration patience);

  Home& home_;
  Clones clones_;
  Clone& clone_;
  PinnedFile store_;
  BackgroundSync sync_;
  const Program program_;
  const std::string confinement_;

  std::mutex mutex_;
  std::condition_variable done_;
  int busy_ = 0;
  bool closing_ = false;
  Clock::time_point last_command_ = Clock::now();
  /// Set by each command, and taken by the next look at the store.
  std::shared_ptr<const Visit> unchecked_;

  std::mutex tending_;
  std::mutex repacking_;
  Clock::time_point next_repack_;
};

}  // namespace grite
