#include "harness/sim_world/scheduler.h"

#include <cxxabi.h>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstring>
#include <map>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

namespace grite::harness {
namespace {

/// Stacks with a guard page, kept for the thread's next fibers: mapping one costs more than most fibers do.
class SpareStacks {
 public:
  static boost::context::stack_context allocate() {
    if (pool().stacks.empty()) return pool().source.allocate();
    const boost::context::stack_context stack = pool().stacks.back();
    pool().stacks.pop_back();
    return stack;
  }
  static void deallocate(const boost::context::stack_context& stack) { pool().stacks.push_back(stack); }

 private:
  struct Pool {
    ~Pool() {
      for (auto& stack : stacks) source.deallocate(stack);
    }
    boost::context::protected_fixedsize_stack source{std::size_t{512} << 10};
    std::vector<boost::context::stack_context> stacks;
  };

  static Pool& pool() {
    thread_local Pool spare;
    return spare;
  }
};

}  // namespace

/// The runtime keeps the exceptions being handled for each thread (Itanium C++ ABI, 2.2.2). Each fiber needs
/// its own, or one that waits in a `catch` block would end another's exception.
struct ExceptionState {
  void* caught = nullptr;
  unsigned uncaught = 0;

  void swap_with_thread() {
    void* globals = abi::__cxa_get_globals();
    const ExceptionState mine = *this;
    std::memcpy(static_cast<void*>(this), globals, sizeof mine);
    std::memcpy(globals, &mine, sizeof mine);
  }
};

struct Scheduler::Parts {
  /// The time, a seeded tie-break, and a serial number.
  using Slot = std::tuple<Timestamp, std::uint64_t, std::uint64_t>;

  struct Fiber {
    std::function<void()> body;
    /// Whichever side is not running: the fiber, or the one that resumed it.
    boost::context::fiber other;
    ExceptionState exceptions;
    std::optional<Slot> due;
    bool started = false;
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
    if (!std::exchange(fiber.started, true)) {
      fiber.other = {std::allocator_arg, SpareStacks(), [this, &fiber](boost::context::fiber&& resumer) {
                       fiber.other = std::move(resumer);
                       run_body(fiber);
                       return std::move(fiber.other);
                     }};
    }
    current = id;
    fiber.exceptions.swap_with_thread();
    fiber.other = std::move(fiber.other).resume();
    fiber.exceptions.swap_with_thread();
    current = 0;
    if (!fiber.other) fibers.erase(id);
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
    Fiber& fiber = fibers.at(current);
    if (!stopping) fiber.other = std::move(fiber.other).resume();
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
    if (first->second.started) {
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
  if (found != parts_->fibers.end() && found->second.started && fiber != current())
    parts_->make_due(fiber, {});
}

}  // namespace grite::harness
