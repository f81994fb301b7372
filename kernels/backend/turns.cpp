#include "kernels/backend/turns.h"

#include <algorithm>
#include <utility>

namespace grite::kernels {

Turns::Turn::~Turn() {
  if (!passed_) turns_.stop_at(index_);
}

std::optional<Trap> Turns::Turn::run(Execution& execution) {
  if (!turns_.program_.is_serial() || std::exchange(has_run_, true)) return turns_.program_.run(execution);
  if (!turns_.await(index_)) return Trap{Fault::mismatch, "not run, since an earlier case failed"};
  std::optional<Trap> trap = turns_.program_.run(execution);
  if (!trap) turns_.advance();
  return trap;
}

bool Turns::await(std::size_t index) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return index < next_ + program_.width() || failed_ < index; });
  return failed_ > index;
}

void Turns::advance() {
  const std::scoped_lock lock(mutex_);
  ++next_;
  changed_.notify_all();
}

void Turns::stop_at(std::size_t index) {
  const std::scoped_lock lock(mutex_);
  failed_ = std::min(failed_, index);
  changed_.notify_all();
}

}  // namespace grite::kernels
