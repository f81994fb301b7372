#pragma once

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <functional>

namespace grite::harness {

/// A function that runs on a stack of its own, in turns with its caller, on one thread.
class FiberContext {
 public:
  /// `body` must not throw, and must have returned before this is destroyed.
  explicit FiberContext(std::function<void()> body);
  FiberContext(const FiberContext&) = delete;
  FiberContext& operator=(const FiberContext&) = delete;

  /// Runs the body until it yields or returns.
  void resume();
  /// For the body: goes back to whoever resumed it.
  void yield();
  /// For the caller of `resume`.
  bool has_returned() const { return !other_; }

 private:
  /// The runtime keeps the exceptions being handled for each thread (Itanium C++ ABI, 2.2.2). Each fiber
  /// needs its own, or one that waits in a `catch` block would end another's exception.
  struct Exceptions {
    void* caught = nullptr;
    unsigned uncaught = 0;
  };

  void swap_exceptions();
  void switch_sides();
  /// They tell AddressSanitizer of a switch. Where `kept` is null, the side begins or ends.
  void before_switch(void** kept) const;
  void after_switch(void* kept);

  /// Whichever side is not running: the body, or the one that resumed it.
  boost::context::fiber other_;
  const void* other_stack_ = nullptr;
  std::size_t other_stack_size_ = 0;
  Exceptions exceptions_;
};

}  // namespace grite::harness
