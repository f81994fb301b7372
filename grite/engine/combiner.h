#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "grite/engine/job.h"

namespace grite {

/// Group commit: while one thread serves a batch, the jobs that arrive form the next, in order of arrival.
class Combiner {
 public:
  using Server = std::function<void(std::span<Job* const>)>;

  /// `serve` is never called twice at once. What it throws becomes the error of the jobs that it left
  /// unanswered.
  explicit Combiner(Server serve) : serve_(std::move(serve)) {}

  /// Returns when a batch with `job` in it has been served, by this thread or another.
  void run(Job& job);

 private:
  struct Ticket {
    Job& job;
    bool served = false;
    std::condition_variable wake;
  };

  Server serve_;
  std::mutex mutex_;
  std::vector<Ticket*> queue_;
  bool busy_ = false;
};

}  // namespace grite
