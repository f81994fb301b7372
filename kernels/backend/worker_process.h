#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string_view>
#include <thread>

#include "grite/os/child.h"
#include "kernels/backend/wire.h"
#include "kernels/backend/worker.h"

namespace grite::kernels {

/// One worker of a pool. One thread at a time may use it, and any may destroy it.
class WorkerProcess {
 public:
  explicit WorkerProcess(const WorkerSpec& spec);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  /// As WorkerPool::run.
  std::optional<Trap> run(Execution& execution, Duration deadline, std::string_view note);
  /// Whether it can take another job.
  bool usable() const { return usable_; }

 private:
  enum class Heard : std::uint8_t { reply, nothing, end };

  void start(const WorkerSpec& spec, int line);
  void await_ready();
  /// Returns where the first buffer is.
  std::size_t send(const Execution& execution, std::string_view note);
  Heard listen(Duration at_most);
  Heard listen_until(Duration deadline, Execution& execution);
  Duration processor_time() const;
  Trap reported_trap() const;
  /// Kills what is left of it, and gives its status.
  int reap();

  WorkerSpec::Clock clock_;
  bool is_interpreter_;
  wire::Phase phase_ = wire::Phase::running;
  Fd line_;
  Fd memory_;
  std::size_t memory_bytes_ = 0;
  std::unique_ptr<Child> child_;
  /// The kernel kills a child when the *thread* that started it ends, so each worker has one of its own.
  std::thread keeper_;
  std::promise<void> dismissed_;
  wire::Reply reply_;
  bool ready_ = false;
  bool usable_ = false;
};

}  // namespace grite::kernels
