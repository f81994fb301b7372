#include "kernels/backend/worker.h"

#include <fmt/format.h>

#include "grite/base/error.h"
#include "grite/client/programs.h"
#include "kernels/backend/worker_process.h"

namespace grite::kernels {

std::string worker_program(std::string_view name) {
  if (const auto program = find_sibling(name)) return program->path;
  throw Error(Exit::environment, fmt::format("cannot find the program {}", name),
              "install grite again: it belongs beside grite-core");
}

WorkerPool::WorkerPool(WorkerSpec spec) : spec_(std::move(spec)) {}

WorkerPool::~WorkerPool() = default;

void WorkerPool::warm() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty() && busy_ == 0) idle_.push_back(std::make_unique<WorkerProcess>(spec_));
}

void WorkerPool::allow(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  if (count <= spec_.most_workers) return;
  spec_.most_workers = count;
  freed_.notify_all();
}

std::optional<Trap> WorkerPool::run(Execution& execution, Duration deadline, std::string_view note) {
  std::unique_ptr<WorkerProcess> worker = take();
  try {
    if (!worker) worker = std::make_unique<WorkerProcess>(spec_);
    std::optional<Trap> trap = worker->run(execution, deadline, note);
    if (!worker->usable()) worker.reset();
    put_back(std::move(worker));
    return trap;
  } catch (...) {
    put_back(nullptr);
    throw;
  }
}

/// Null stands for the right to start one.
std::unique_ptr<WorkerProcess> WorkerPool::take() {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return busy_ < spec_.most_workers; });
  ++busy_;
  if (idle_.empty()) return nullptr;
  std::unique_ptr<WorkerProcess> worker = std::move(idle_.back());
  idle_.pop_back();
  return worker;
}

void WorkerPool::put_back(std::unique_ptr<WorkerProcess> worker) {
  const std::scoped_lock lock(mutex_);
  --busy_;
  if (worker) idle_.push_back(std::move(worker));
  freed_.notify_one();
}

}  // namespace grite::kernels
