#include "harness/sim_world/scheduler.h"

#include <map>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "harness/sim_world/fiber_context.h"

namespace grite::harness {

struct Scheduler::Parts {
  /// The time, a seeded tie-break, and a serial number.
  using Slot = std::tuple<Timestamp, std::uint64_t, std::uint64_t>;

  struct Fiber {
    std::function<void()> body;
    /// Nothing until it has started.
    std::optional<FiberContext> context;
    std::optional<Slot> due;
  };

  Slot put(Duration delay, std::function<void()> action) {
    const Slot slot = {now + std::max(delay, Duration{}), chance.next(), ++serial};
    agenda.emplace(slot, std::move(action));
    return slot;
  }

  void make_due(FiberId id, Duration delay) {
    Fiber& fiber = fibers.at(id);
    if (fiber.due) agenda.erase(*fiber.due);
    fiber.due = put(delay, [this, id] { resume(id); });
  }

  void resume(FiberId id) {
    Fiber& fiber = fibers.at(id);
    fiber.due.reset();
    if (!fiber.context) fiber.context.emplace([this, &fiber] { run_body(fiber); });
    current = id;
    fiber.context->resume();
    current = 0;
    if (fiber.context->has_returned()) fibers.erase(id);
    if (failure && !stopping) std::rethrow_exception(std::exchange(failure, nullptr));
  }

  void run_body(Fiber& fiber) {
    try {
      fiber.body();
    } catch (const Crashed&) {
      return;
    } catch (...) {
      if (!stopping) failure = std::current_exception();
    }
  }

  void leave_fiber() {
    if (!stopping) fibers.at(current).context->yield();
    if (stopping) throw Crashed{};
  }

  Chance chance;
  Timestamp now = kStart;
  std::uint64_t serial = 0;
  std::map<Slot, std::function<void()>> agenda;
  std::map<FiberId, Fiber> fibers;
  FiberId current = 0;
  std::exception_ptr failure;
  bool stopping = false;
};

Scheduler::Scheduler(std::uint64_t seed) : parts_(std::make_unique<Parts>(Parts{Chance(seed)})) {}

Scheduler::~Scheduler() {
  stop();
}

Timestamp Scheduler::now() const {
  return parts_->now;
}

Chance& Scheduler::chance() {
  return parts_->chance;
}

Scheduler::FiberId Scheduler::current() const {
  return parts_->current;
}

Scheduler::FiberId Scheduler::spawn(std::function<void()> body, Duration delay) {
  const FiberId id = ++parts_->serial;
  parts_->fibers[id].body = std::move(body);
  parts_->make_due(id, delay);
  return id;
}

void Scheduler::after(Duration delay, std::function<void()> action) {
  parts_->put(delay, std::move(action));
}

bool Scheduler::step() {
  if (current() != 0) throw std::logic_error("a fiber cannot step its scheduler");
  if (parts_->agenda.empty()) return false;
  const auto next = parts_->agenda.extract(parts_->agenda.begin());
  parts_->now = std::get<Timestamp>(next.key());
  try {
    next.mapped()();
  } catch (...) {
    stop();
    throw;
  }
  return true;
}

void Scheduler::run() {
  while (step()) {
  }
  if (parts_->fibers.empty()) return;
  stop();
  throw std::logic_error("deadlock: fibers wait, and nothing is left to wake them");
}

void Scheduler::stop() {
  parts_->stopping = true;
  while (!parts_->fibers.empty()) {
    const auto first = parts_->fibers.begin();
    if (first->second.context) {
      parts_->resume(first->first);
    } else {
      parts_->fibers.erase(first);
    }
  }
  parts_->agenda.clear();
  parts_->stopping = false;
}

void Scheduler::sleep(Duration duration) {
  if (current() != 0) {
    parts_->make_due(current(), duration);
    return parts_->leave_fiber();
  }
  bool over = false;
  after(duration, [&] { over = true; });
  while (!over && step()) {
  }
}

void Scheduler::suspend() {
  if (current() != 0) return parts_->leave_fiber();
  if (!step()) throw std::logic_error("deadlock: nothing is left to wait for");
}

void Scheduler::wake(FiberId fiber) {
  const auto found = parts_->fibers.find(fiber);
  if (found != parts_->fibers.end() && found->second.context && fiber != current())
    parts_->make_due(fiber, {});
}

}  // namespace grite::harness
