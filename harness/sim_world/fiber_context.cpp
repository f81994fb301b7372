#include "harness/sim_world/fiber_context.h"

#include <cxxabi.h>

#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstring>
#include <utility>
#include <vector>

#include "grite/base/sanitizers.h"

#ifdef GRITE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace grite::harness {
namespace {

char* bottom_of(const boost::context::stack_context& stack) {
  return static_cast<char*>(stack.sp) - stack.size;
}

/// Stacks with a guard page, kept for the thread's next fibers: mapping one costs more than most fibers do.
class SpareStacks {
 public:
  static boost::context::stack_context allocate() {
    if (pool().stacks.empty()) return pool().source.allocate();
    const boost::context::stack_context stack = pool().stacks.back();
    pool().stacks.pop_back();
    return stack;
  }
  static void deallocate(const boost::context::stack_context& stack) {
#ifdef GRITE_ADDRESS_SANITIZER
    // A fiber's outermost frames never return.
    __asan_unpoison_memory_region(bottom_of(stack), stack.size);
#endif
    pool().stacks.push_back(stack);
  }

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

FiberContext::FiberContext(std::function<void()> body) {
  const boost::context::stack_context stack = SpareStacks::allocate();
  other_stack_ = bottom_of(stack);
  other_stack_size_ = stack.size;
  other_ = {std::allocator_arg, boost::context::preallocated(stack.sp, stack.size, stack), SpareStacks(),
            [this, body = std::move(body)](boost::context::fiber&& resumer) {
              after_switch(nullptr);
              other_ = std::move(resumer);
              body();
              before_switch(nullptr);
              return std::move(other_);
            }};
}

void FiberContext::resume() {
  swap_exceptions();
  switch_sides();
  swap_exceptions();
}

void FiberContext::yield() {
  switch_sides();
}

void FiberContext::swap_exceptions() {
  void* globals = abi::__cxa_get_globals();
  const Exceptions mine = exceptions_;
  std::memcpy(static_cast<void*>(&exceptions_), globals, sizeof mine);
  std::memcpy(globals, &mine, sizeof mine);
}

void FiberContext::switch_sides() {
  void* kept = nullptr;
  before_switch(&kept);
  other_ = std::move(other_).resume();
  after_switch(kept);
}

void FiberContext::before_switch([[maybe_unused]] void** kept) const {
#ifdef GRITE_ADDRESS_SANITIZER
  __sanitizer_start_switch_fiber(kept, other_stack_, other_stack_size_);
#endif
}

void FiberContext::after_switch([[maybe_unused]] void* kept) {
#ifdef GRITE_ADDRESS_SANITIZER
  __sanitizer_finish_switch_fiber(kept, &other_stack_, &other_stack_size_);
#endif
}

}  // namespace grite::harness
