#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/backend/backend.h"

// Candidates run in worker processes. This is the judge's side; worker_link.h is the worker's.

namespace grite::kernels {

class WorkerProcess;

/// The path of a program that is installed with this one. Throws Error (environment) if it is missing.
std::string worker_program(std::string_view name);

struct WorkerSpec {
  enum class Clock : std::uint8_t {
    /// The worker's own processor time, so that a busy machine is no hang. Wall time still ends a sleeper.
    cpu,
    wall,
  };

  /// A name for `worker_program`, and its argv from 1 on.
  std::string program;
  std::vector<std::string> arguments;
  /// The worker gets `bare_environment` of it.
  Environment env;
  Clock clock = Clock::cpu;
  /// Started as they are needed. Further callers wait.
  std::size_t most_workers = 1;
  /// `program` is a path, and starts in this process's folder with all of `env`. It may report a
  /// `compile_error`, and the time that it says it compiles or loads, up to five minutes, is not in a
  /// deadline.
  bool is_interpreter = false;
};

/// Workers inherit no descriptor, and what they print is discarded. Each is killed, with its whole group,
/// when it traps or the pool ends, and it dies with this process. Nothing that one writes is trusted.
class WorkerPool {
 public:
  explicit WorkerPool(WorkerSpec spec);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  /// Starts a worker if there is none, and does not wait until it is ready.
  void warm();
  /// Raises `most_workers` to `count`.
  void allow(std::size_t count);

  /// As Program::run. `note` reaches the worker with the job. The deadline starts once the worker is ready;
  /// past it, the worker gets SIGXCPU and a moment to report where it is, and else the trap is a plain hang.
  std::optional<Trap> run(Execution& execution, Duration deadline, std::string_view note = {});

 private:
  std::unique_ptr<WorkerProcess> take();
  void put_back(std::unique_ptr<WorkerProcess> worker);

  WorkerSpec spec_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<std::unique_ptr<WorkerProcess>> idle_;
  std::size_t busy_ = 0;
};

}  // namespace grite::kernels
